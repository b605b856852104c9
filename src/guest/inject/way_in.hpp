#pragma once

#include <string_view>

#include "guest/inject/driver_calls.hpp"
#include "guest/inject/launch_path.hpp"

namespace jx::inject {

// The seam between whatever sees the driver's calls, CUPTI or the proxy, and `trace` or `check`.

/// One call of the driver's, on its way in or out.
struct Interception {
  const DriverCall& form;
  const char* function;
  const char* kernel;  ///< The symbol of the kernel that a launch starts, or null.
  Arguments arguments;
  Address context;            ///< The calling thread's current one.
  std::uint32_t correlation;  ///< The call's work is reported with the same number.
  std::uint32_t result;       ///< 0 on the way in.
  std::uint64_t& start_ns;    ///< The subscriber sets it on the way in, and it lasts the call.
};

/// Each of these runs on the program's own thread, inside the driver's call.
class Subscriber {
 public:
  virtual ~Subscriber() = default;

  virtual bool wants(const DriverCall& form) const = 0;
  virtual void on_enter(const Interception& call) = 0;
  virtual void on_leave(const Interception& call) = 0;

  /// Writes out what is left. It may come twice, before any call, or in a fork.
  virtual void on_process_ending() {}

  /// Whether it wants the three below.
  virtual bool wants_resources() const { return false; }
  virtual void on_module_loaded(std::string_view /*cubin*/) {}
  virtual void on_module_unloading() {}
  virtual void on_context_ending(Address /*context*/) {}
};

/// Any thread may call these, and none waits for the GPU.
class WayIn {
 public:
  virtual ~WayIn() = default;

  /// The clock that the GPU's times are given on.
  virtual std::uint64_t clock_ns() = 0;

  /// From here on, each kernel, copy and memset goes to queue_work. On failure, writes a status
  /// file that says why.
  virtual bool start_timing_work() = 0;

  /// These two go round each call while work is being timed. The first may give the call's start,
  /// which is otherwise now. The second may add to the call's record.
  virtual std::optional<std::uint64_t> before_timed_call(const Interception& /*seen*/) {
    return std::nullopt;
  }
  virtual void after_timed_call(const Interception& /*seen*/, Call& /*call*/) {}

  /// Queues the work that has ended. With `is_last`, it queues all that it can.
  virtual void flush_work(bool is_last) = 0;

  /// Whether some of the work that has ended can be had only while the GPU is idle.
  virtual bool flushes_best_when_idle() const { return true; }

  /// A profiler of the program's own may take the calls away.
  virtual bool callbacks_still_arrive() = 0;

  /// Whether the subscriber is given each module that is loaded.
  virtual bool sees_modules() const { return true; }

  /// The driver's own function, for one that the loader has given out.
  virtual void* past_stand_in(void* function) const { return function; }
};

/// Subscribes through CUPTI. On failure, writes a status file that says why.
void attach_cupti(Subscriber& subscriber);

/// Stands in front of each driver that has been loaded since the last call. It runs under the
/// loader's lock, perhaps before this library's constructors, so no global of ours may need one.
void attach_proxy(Subscriber& given);
bool proxy_missed_driver();
bool proxy_saw_call();

/// Only once a call has been intercepted.
WayIn& way_in();
void set_way_in(WayIn& way);

/// Whether injection::kCheckVariable has this letter.
bool has_check_letter(char letter);

// None is ever destroyed, since calls may come while the process exits.
Subscriber& tracer();
Subscriber& checker();
Subscriber* holder();  ///< Null unless the program runs under `compare --live`.

}  // namespace jx::inject
