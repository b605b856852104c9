#include "guest/inject/check/observer.hpp"

#include <deque>
#include <thread>

#include "guest/inject/check/loaded_code.hpp"
#include "guest/inject/check/markers.hpp"
#include "guest/inject/check/snapshots.hpp"

namespace jx::inject {
namespace {

using Clock = TimeBudget::Clock;

/// How many quiet launches of a kernel are looked at before it is left alone: none in a program
/// that has made no stream, and more once a second stream has had work.
constexpr std::uint32_t kPatienceWithIdleStreams = 32;
constexpr std::uint32_t kPatienceWithBusyStreams = 64;

constexpr std::chrono::seconds kAllowance{10};
constexpr std::chrono::milliseconds kFirstTimeOut{1000};
constexpr std::chrono::milliseconds kWaitForOtherCalls{20};

std::atomic<std::uint32_t> patience{0};
std::atomic<bool> is_observing{false};
std::atomic<int> calls_in_driver{0};

/// Its callers hold `gate`, which a thread keeps from its first snapshot to its second.
class Observer {
 public:
  std::timed_mutex gate;

  void finish(Session& session, Id stream);
  std::shared_ptr<Observation> begin(const CheckedCall& checked, const EnqueuedWork& work);
  void end(const CheckedCall& checked, Observation& observation);
  Snapshots* snapshots_of(std::uint32_t context);
  void add_stream(Id stream) { live_streams_.insert(stream); }
  void drop_stream(const CheckedCall& checked);
  void forget(std::uint32_t context);
  void update_flag() const { is_observing = !pending_.empty() && !is_stuck_; }

 private:
  struct Pending {
    std::shared_ptr<Observation> observation;
    Snapshots* snapshots;
    Snapshots::Place place;
  };

  template <class Holds>
  bool wait_until(Holds holds);
  void collect(Session& session, bool waits);
  bool has_ended(Position last, const CheckedCall& checked);

  TimeBudget budget_{kAllowance};
  Clock::duration longest_wait_ = kFirstTimeOut;
  std::map<std::uint32_t, std::unique_ptr<Snapshots>> by_context_;
  std::deque<Pending> pending_;  // all in one stream
  bool is_stuck_ = false;        // They did not arrive in time, and are spoiled.
  bool has_company_ = false;     // The launch that is being observed may race with earlier work.
  std::set<Id> live_streams_;
  Frontier ended_;  // as we know, and the program does not
};

Observer& observer() {
  static auto* const instance = new Observer;
  return *instance;
}

template <class Holds>
bool Observer::wait_until(Holds holds) {
  const Clock::time_point start = Clock::now();
  while (!holds()) {
    const Clock::duration waited = Clock::now() - start;
    if (waited > longest_wait_) {
      longest_wait_ /= 2;
      return false;
    }
    waited < std::chrono::microseconds(200) ? std::this_thread::yield()
                                            : std::this_thread::sleep_for(waited / 8);
  }
  return true;
}

/// Each has a time-out of its own, since a long queue on a busy GPU is slow and not stuck.
void Observer::collect(Session& session, bool waits) {
  for (; !pending_.empty(); pending_.pop_front()) {
    const Pending& done = pending_.front();
    const auto has_arrived = [&] { return done.snapshots->have_arrived(done.place); };
    if (waits && !is_stuck_) is_stuck_ = !wait_until(has_arrived);
    if (!has_arrived()) break;
    const Session::Locked watcher = session.lock();
    done.observation->is_spoiled = done.observation->is_spoiled || is_stuck_;
    watcher->races().learn(*done.observation, done.snapshots->before(done.place),
                           done.snapshots->after(done.place));
    if (done.observation->position.tick != 0) ended_.include(done.observation->position);
    if (pending_.size() == 1) done.snapshots->start_afresh();
  }
  is_stuck_ = is_stuck_ && !pending_.empty();
}

void Observer::finish(Session& session, Id stream) {
  const Clock::time_point start = Clock::now();
  collect(session, !pending_.empty() && pending_.back().observation->stream != stream);
  budget_.charge_since(start);
}

/// Another thread's default stream and a stream that has been destroyed cannot be asked.
bool Observer::has_ended(Position last, const CheckedCall& checked) {
  if (ended_.covers(last)) return true;
  Call query = checked.call;
  query.stream = RunGraph::handle_of(last.stream);
  const bool can_ask = query.stream > kThreadStream ? live_streams_.count(query.stream) != 0
                                                    : RunGraph::stream_of(query) == last.stream;
  if (!can_ask || !may_query_driver()) return false;
  CUresult result = CUDA_SUCCESS;
  wait_until([&] {
    result = driver().query_stream(static_cast<CUstream>(pointer_to(query.stream)));
    return result != CUDA_ERROR_NOT_READY;
  });
  if (result == CUDA_SUCCESS) ended_.include(last);
  return result == CUDA_SUCCESS;
}

bool is_only_call_in_driver() {
  const Clock::time_point start = Clock::now();
  while (calls_in_driver > 1 && Clock::now() - start < kWaitForOtherCalls)
    std::this_thread::yield();
  return calls_in_driver <= 1;
}

std::shared_ptr<Observation> Observer::begin(const CheckedCall& checked, const EnqueuedWork& work) {
  const Id stream = RunGraph::stream_of(checked.call);
  Snapshots* snapshots = is_any_capture_on() ? nullptr : snapshots_of(checked.call.context);
  if (snapshots == nullptr || budget_.is_spent()) return nullptr;
  const Clock::time_point start = Clock::now();
  is_observing = true;
  collect(checked.session, !pending_.empty() && (pending_.back().observation->stream != stream ||
                                                 !snapshots->has_room_for_one()));
  std::shared_ptr<Observation> observation;
  if (!is_stuck_ && is_only_call_in_driver() && !is_any_capture_on()) {
    const std::vector<Position> beside = checked.watcher()->work_beside(checked.call);
    has_company_ = !beside.empty();
    if (std::all_of(beside.begin(), beside.end(),
                    [&](Position last) { return has_ended(last, checked); }))
      observation = checked.watcher()->races().plan(work.operations, work.is_graph, stream,
                                                    snapshots->room_for_one());
  }
  if (observation) {
    Pending& added = pending_.emplace_back(Pending{observation, snapshots, {}});
    if (!snapshots->take_before(*observation, checked.stream(), added.place))
      checked.watcher()->races().spoil_all();
  }
  budget_.charge_since(start);
  return observation;
}

void Observer::end(const CheckedCall& checked, Observation& observation) {
  const Clock::time_point start = Clock::now();
  const Pending& last = pending_.back();
  if (!last.snapshots->take_after(observation, checked.stream(), last.place) ||
      !checked.succeeded())
    checked.watcher()->races().spoil_all();
  collect(checked.session, has_company_);
  budget_.charge_since(start);
}

Snapshots* Observer::snapshots_of(std::uint32_t context) {
  const auto found = by_context_.try_emplace(context);
  if (found.second) {
    const RelaxedCapture relaxed;
    found.first->second = Snapshots::allocate();
  }
  return found.first->second.get();
}

/// This is the last chance to ask about the stream.
void Observer::drop_stream(const CheckedCall& checked) {
  const std::optional<Position> last =
      checked.watcher()->races().unawaited_end_of(checked.call.stream);
  if (live_streams_.erase(checked.call.stream) != 0 && last && !is_any_capture_on() &&
      may_query_driver() && driver().query_stream(checked.stream()) == CUDA_SUCCESS) {
    ended_.include(*last);
  }
}

void Observer::forget(std::uint32_t context) {
  const auto found = by_context_.find(context);
  if (found == by_context_.end()) return;
  if (!pending_.empty() && pending_.back().snapshots == found->second.get()) pending_.clear();
  by_context_.erase(found);
}

/// A call that waits at the gate is not in the driver. The thread that has the gate may be, in a
/// launch that cannot return before this call's work has run, so there is a time-out here too.
class AtGate {
 public:
  explicit AtGate(Session& session) : lock_(observer().gate, std::defer_lock) {
    --calls_in_driver;
    if (!lock_.try_lock_for(2 * kFirstTimeOut)) session.lock()->races().spoil_all();
    ++calls_in_driver;
  }
  ~AtGate() {
    if (lock_) observer().update_flag();
  }
  AtGate(const AtGate&) = delete;
  AtGate& operator=(const AtGate&) = delete;

  explicit operator bool() const { return lock_.owns_lock(); }
  void stay() { lock_.release(); }

 private:
  std::unique_lock<std::timed_mutex> lock_;
};

bool may_change_memory(const DriverCall& form) {
  return form.kind <= CallKind::Copy || form.kind == CallKind::Free || form.role == Role::Unmaps ||
         form.role == Role::Unread || form.role == Role::Unknown || form.role == Role::TellsHost;
}

void raise_patience(std::uint32_t to) {
  if (patience < to) patience = to;
}

}  // namespace

void note_stream_in_use(const Interception& seen) {
  static std::atomic<Id> first{0};
  const Id handle = stream_given(seen);
  const Id stream = handle == kThreadStream ? Id{take_thread_number()} << 2U | handle : handle;
  Id none = 0;
  if (first.load(std::memory_order_relaxed) != stream &&
      !first.compare_exchange_strong(none, stream))
    raise_patience(kPatienceWithBusyStreams);
  // No call makes a thread's own stream, and the next thread's may be about to have work.
  if (handle == kThreadStream && thread_number() > 1) raise_patience(kPatienceWithIdleStreams);
}

bool disturbs_observation(const DriverCall& form) {
  return may_change_memory(form) || form.kind == CallKind::CreateStream ||
         form.role == Role::DestroysStream || form.role == Role::BeginCapture;
}

bool enter_work_call(const Interception& seen) {
  if (seen.form.kind <= CallKind::GraphLaunch) note_stream_in_use(seen);
  ++calls_in_driver;
  return is_observing;
}

void leave_work_call() {
  --calls_in_driver;
}

bool is_worth_observing(std::uint32_t quiet_launches) {
  return quiet_launches < patience.load(std::memory_order_relaxed);
}

void finish_observations(const CheckedCall& checked) {
  const bool is_in_stream =
      checked.call.kind <= CallKind::Copy || checked.call.has(call_flag::kStreamOrdered);
  const AtGate gate{checked.session};
  if (gate && may_change_memory(checked.seen.form))
    observer().finish(checked.session, is_in_stream ? RunGraph::stream_of(checked.call) : 0);
}

std::shared_ptr<Observation> observe_launch(const CheckedCall& checked, const EnqueuedWork& work) {
  if (work.operations.empty() || work.signals_host) return nullptr;
  Kernel* kernel = work.is_graph ? nullptr : work.operations.front().kernel;
  std::atomic<std::uint32_t>& quiet =
      kernel != nullptr ? kernel->quiet_launches : *work.quiet_launches;
  if (!is_worth_observing(quiet)) return nullptr;
  ++quiet;
  for (const Operation& operation : work.operations) {
    if (operation.kernel != nullptr) find_code_of(*operation.kernel, !work.is_graph);
  }
  if (!checked.watcher()->races().wants(work.operations, work.is_graph,
                                        RunGraph::stream_of(checked.call)))
    return nullptr;
  AtGate gate(checked.session);
  std::shared_ptr<Observation> observation = gate ? observer().begin(checked, work) : nullptr;
  if (!observation) return nullptr;
  if (patience == kPatienceWithBusyStreams) quiet = 0;
  gate.stay();
  return observation;
}

void end_observation(const CheckedCall& checked, Observation& observation) {
  const std::lock_guard<std::timed_mutex> lock(observer().gate, std::adopt_lock);
  observer().end(checked, observation);
  observer().update_flag();
}

void note_new_stream(const CheckedCall& checked) {
  raise_patience(kPatienceWithIdleStreams);
  if (const AtGate gate{checked.session}) observer().add_stream(checked.call.stream);
}

void note_stream_ending(const CheckedCall& checked) {
  if (const AtGate gate{checked.session}) observer().drop_stream(checked);
}

void forget_snapshots(std::uint32_t context) {
  const std::lock_guard<std::timed_mutex> lock(observer().gate);
  observer().forget(context);
  observer().update_flag();
}

}  // namespace jx::inject
