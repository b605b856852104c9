#include "guest/inject/proxy/context_events.hpp"

#include "guest/inject/call_stream.hpp"

namespace jx::inject {
namespace {

constexpr std::size_t kMostEvents = 1U << 16U;

/// A stream's queue takes about a thousand calls, and then blocks the next.
constexpr std::size_t kMostWaitingMarks = 128;

/// Times come as a float, which past this is too coarse.
constexpr float kLongestFromBaseMs = 1000;

/// The default streams and new events are those of the thread's current context.
class InContext {
 public:
  explicit InContext(CUcontext context)
      : is_pushed_(current_context() != context && driver().push_context(context) == CUDA_SUCCESS) {
  }
  ~InContext() {
    CUcontext popped = nullptr;
    if (is_pushed_) driver().pop_context(&popped);
  }
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;

 private:
  bool is_pushed_;
};

}  // namespace

ContextEvents::ContextEvents(CUcontext context) : context_(context) {
  const InContext in_context(context_);
  driver().current_device(&device_);
  query_opens_managed_memory_ = !device_has(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS);
}

bool ContextEvents::mark(MarkedStream& stream, CUstream in, const std::optional<Work>& work,
                         std::mutex& held) {
  const InContext in_context(context_);
  if (spare_events_.empty()) {
    CUevent made = nullptr;
    if (events_made_ == kMostEvents || driver().create_event(&made, 0) != CUDA_SUCCESS)
      return false;
    ++events_made_;
    spare_events_.push_back(made);
  }
  const Mark next{spare_events_.back(), now_ns(), work};
  spare_events_.pop_back();
  held.unlock();
  const bool is_recorded = driver().record_event(next.event, in) == CUDA_SUCCESS;
  held.lock();
  is_recorded ? stream.marks.push_back(next) : spare_events_.push_back(next.event);
  return is_recorded;
}

/// The event that is asked about has work behind it, so the query counts as no sync.
JX_SELDOM bool is_crowded(const MarkedStream& stream) {
  if (stream.marks.size() < kMostWaitingMarks) return false;
  const auto early =
      std::find_if(stream.marks.rbegin() + kMostWaitingMarks - 1, stream.marks.rend(),
                   [](const Mark& one) { return one.event != nullptr; });
  if (early == stream.marks.rend() || early->known_ns != kNever) return false;
  const RelaxedCapture relaxed;
  return driver().query_event(early->event) == CUDA_ERROR_NOT_READY;
}

/// Where concurrentManagedAccess is 0, a successful query of an event with no work behind it counts
/// as a sync, and would hide the fault of a program that has not synchronised.
bool ContextEvents::may_read(const MarkedStream& stream, std::size_t place) const {
  if (!query_opens_managed_memory_ || stream.marks[place].known_ns != kNever || stream.group)
    return true;
  return std::any_of(stream.marks.begin() + static_cast<std::ptrdiff_t>(place) + 1,
                     stream.marks.end(), [](const Mark& later) { return later.work.has_value(); });
}

/// Nothing until the event has happened. After that, `event` is one that is free, or null.
std::optional<double> ContextEvents::gpu_ns_of(CUevent& event) {
  float ms = 0;
  if (driver().elapsed_time(&ms, base_ != nullptr ? base_ : event, event) != CUDA_SUCCESS)
    return std::nullopt;
  const double ns = base_ns_ + 1e6 * static_cast<double>(ms);
  if (base_ == nullptr || ms > kLongestFromBaseMs) {
    std::swap(base_, event);
    base_ns_ = ns;
  }
  return ns;
}

std::vector<ContextEvents::Reading> ContextEvents::reached_marks(bool is_last, std::mutex& held) {
  std::vector<Reading> readable;
  for (auto& entry : streams) {
    MarkedStream& stream = entry.second;
    for (std::size_t place = 0; place < stream.marks.size(); ++place) {
      CUevent event = stream.marks[place].event;
      if (event != nullptr && !is_last && !may_read(stream, place)) break;
      readable.push_back({&stream, place, event});
    }
  }
  held.unlock();
  std::vector<Reading> reached;
  const MarkedStream* busy = nullptr;
  for (Reading next : readable) {
    if (next.stream != busy && (next.event == nullptr || (next.gpu_ns = gpu_ns_of(next.event)))) {
      reached.push_back(next);
    } else {
      busy = next.stream;
    }
  }
  held.lock();
  return reached;
}

void ContextEvents::read(bool is_last, std::mutex& held) {
  const InContext in_context(context_);
  const RelaxedCapture relaxed;
  const std::vector<Reading> reached = reached_marks(is_last, held);
  const std::uint64_t now = now_ns();
  bool has_event = false;
  for (const Reading& reading : reached) {
    if (reading.event != nullptr) spare_events_.push_back(reading.event);
    if (!reading.gpu_ns) continue;
    const Mark& next = reading.stream->marks[reading.place];
    offset_.add_event(*reading.gpu_ns, static_cast<double>(next.recorded_ns),
                      static_cast<double>(std::min(next.known_ns, now)));
    has_event = true;
  }
  const double offset_ns = has_event ? offset_.settle(static_cast<double>(now)) : 0;
  for (const Reading& reading : reached) {
    MarkedStream* stream = reading.stream;
    const std::optional<double> gpu_ns = reading.gpu_ns;
    const Mark next = stream->marks.front();
    stream->marks.pop_front();
    const std::uint64_t start_ns =
        std::max(stream->reached_ns, next.work.value_or(Work()).start_ns);
    stream->reached_ns =
        std::max(start_ns, gpu_ns ? static_cast<std::uint64_t>(std::max(0.0, *gpu_ns + offset_ns))
                                  : next.known_ns);
    if (!next.work) continue;
    Work work = *next.work;
    work.device = static_cast<std::uint32_t>(device_);
    work.start_ns = start_ns;
    work.length_ns = stream->reached_ns - start_ns;
    queue_work(work);
  }
}

void ContextEvents::forget_spent_streams() {
  for (auto entry = streams.begin(); entry != streams.end();) {
    const MarkedStream& stream = entry->second;
    const bool is_spent =
        stream.marks.empty() && !stream.group && (stream.is_destroyed || stream.owner != 0);
    entry = is_spent ? streams.erase(entry) : std::next(entry);
  }
}

}  // namespace jx::inject
