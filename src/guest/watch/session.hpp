#pragma once

#include <mutex>

#include "guest/guard/call_stack.hpp"
#include "guest/guard/in_guest_code.hpp"
#include "guest/guard/shim_hooks.hpp"
#include "guest/guard/string_functions.hpp"
#include "guest/watch/watcher.hpp"

namespace jx {

/// What a session needs of the process that it is in. None of these is called with the watcher
/// locked, but for `publish`.
class ProcessServices : public Publisher {
 public:
  virtual std::uint32_t site_of(const CallStack& stack) = 0;
  virtual std::uint32_t name_number(const char* name) = 0;

  /// Whether the driver is among the callers.
  virtual bool passes_through_driver(const CallStack& stack) = 0;

  /// Whether this is a Python program, and the calling thread runs no Python.
  virtual bool is_helper_thread() = 0;

  /// False once the program's waits no longer reach us.
  virtual bool callbacks_still_arrive() = 0;
};

/// Says that the thread is inside the driver, whose own accesses are no hazard.
void set_inside_driver(bool inside);

/// The process's one watcher, behind a lock and joined to the shim. The driver's threads make
/// system calls too, so nobody may call the driver or the loader with the lock held.
class Session {
 public:
  /// It may be made only under an InGuestCode.
  class Locked {
   public:
    explicit Locked(Session& session);
    ~Locked();
    Locked(const Locked&) = delete;
    Locked& operator=(const Locked&) = delete;

    Watcher* operator->() const { return &session_.watcher_; }
    Watcher& operator*() const { return session_.watcher_; }

   private:
    Session& session_;
  };

  /// Without the shim no page may be protected, and only what the calls show is checked. The
  /// session lasts as long as the process. A fork has none, and all its pages are open.
  static Session& start(bool managed_is_exclusive, ProcessServices& services,
                        TimeBudget budget = TimeBudget());

  /// Null before `start`, and in a fork.
  static Session* current();

  Locked lock() { return Locked(*this); }
  ProcessServices& services() const { return services_; }
  const StringFunctions& string_functions() const { return string_functions_; }
  bool can_guard() const { return set_hooks_ != nullptr; }

  /// Any thread may ask these two, with no lock.
  bool may_be_watched(AddressRange range) const { return watcher_.filter().may_overlap(range); }
  bool may_be_comparing() const { return watcher_.may_be_comparing(); }

  /// Returns whether the driver's calls still reach us. If not, opens every page and says so.
  bool check_callbacks_still_arrive();

 private:
  Session(bool managed_is_exclusive, ProcessServices& services, TimeBudget budget);

  ProcessServices& services_;
  SetShimHooks set_hooks_;
  StringFunctions string_functions_;
  std::mutex mutex_;
  Watcher watcher_;
};

}  // namespace jx
