#pragma once

#include <atomic>
#include <condition_variable>
#include <unordered_map>
#include <unordered_set>

#include "guest/inject/proxy/context_events.hpp"
#include "guest/inject/way_in.hpp"

namespace jx::inject {

/// Times the GPU's work with events of our own. Any thread may use it.
///
/// An event is work in a stream, so it goes only where it changes nothing: behind a launch or an
/// asynchronous copy that nobody has waited for, or just before the program's own call in that
/// stream. So it adds no wait between the legacy stream and the blocking ones, never ends up behind
/// the program's own last event, and never makes an idle stream busy again.
///
/// An event costs about as much as a launch. A line's first launch gets one, and the rest of that
/// line's launches share one, which comes at once where a pause is expected (launch_pauses.hpp).
///
/// An event blocks behind a full queue, so the lock is let go round it and other threads go on.
class EventTimer {
 public:
  /// Returns when the call starts. That is earlier by as long as a full queue held our events up,
  /// since it would otherwise have held up the call.
  std::uint64_t before(const Interception& seen);

  /// Gives a launch its site, and says in its flags how it is timed.
  void after(const Interception& seen, Call& call);

  /// Queues the work that has ended.
  void read_events(bool is_last);

  /// These two go round a call that may end the context, and with it our events.
  void pause(Address handle);
  void resume(Address handle, bool has_ended);

 private:
  struct Context {
    ContextEvents events;
    std::array<std::uint64_t, 2> calls = {};  ///< In the blocking streams, and in the legacy one.
    std::array<int, 3> marking = {};          ///< Events on their way into each kind of stream.
    std::uint64_t idle_mark_ns = 0;
    int pauses = 0;
    bool is_being_read = false;
  };

  struct Place {
    Context* context = nullptr;
    MarkedStream* stream = nullptr;
  };

  /// Where and when the program last recorded one of its events.
  struct Recorded {
    Address context;
    Id stream;
    std::uint64_t ns;
  };

  Place add_place(Address handle, const Call& call);
  Place place_of(const Interception& seen, const Call& call);
  bool take_allowance(std::uint64_t now);
  void wait_for_others_marks(Place own, std::unique_lock<std::mutex>& lock);
  bool mark(Place place, const std::optional<Work>& work, const MarkedStream* in = nullptr);
  bool mark_group(Place place, const MarkedStream* in = nullptr);
  void mark_groups_before(const Call& call, Place own, bool is_device_wide);
  void prepare_stream(const Interception& seen, const Call& call, Place own, std::uint64_t line);
  bool end_group_before(const Call& call, Place own);
  void add_to_stream(const Interception& seen, Call& call, Place own, const Work& copy);
  void add_launch(Call& call, Place own);
  void start_kernels(const Call& call, Place own);
  void end_group_before_pause(Place own);
  void add_copy(Work work, const Call& call, Place own);
  void note_stream_ended(Place own, std::uint64_t known_ns);
  void note_wait(const Interception& seen, const Call& call, Place own);
  void note_ended(Place place, std::uint64_t up_to_ns, std::uint64_t known_ns);
  void note_graph(const Arguments& given);
  void forget_group(Place place);
  void read(Context& context, bool is_last);

  std::mutex mutex_;
  std::condition_variable marked_;
  int absent_ = 0;  // These threads have let go of the lock, and still point at streams.
  std::map<Address, Context> contexts_;
  std::unordered_map<Id, Address> stream_contexts_;
  std::unordered_map<Id, Recorded> programs_events_;
  std::unordered_set<Id> blocking_graphs_;
  std::vector<Place> with_groups_;
  std::uint64_t allowance_spent_ns_ = 0;
  std::atomic<std::uint64_t> loaded_ns_{0};
};

}  // namespace jx::inject
