#pragma once

#include <mutex>

#include "guest/guard/call_stack.hpp"
#include "guest/guard/shim_hooks.hpp"
#include "guest/guard/string_functions.hpp"
#include "guest/watch/watcher.hpp"

namespace jx {

/// What a session needs of the process that it is in. None of these is called with the watcher
/// locked, but for `publish`.
class Surroundings : public Publisher {
 public:
  virtual std::uint32_t site_of(const CallStack& stack) = 0;
  virtual std::uint32_t name_number(const char* name) = 0;

  /// Whether the driver is among the callers.
  virtual bool passes_through_driver(const CallStack& stack) = 0;

  /// False once we no longer hear of the program's waits.
  virtual bool still_hears_calls() = 0;
};

/// Our own code is running on the program's thread. Signals wait, since their handlers may touch
/// guarded memory, and errno is kept.
class Intrusion {
 public:
  Intrusion();
  ~Intrusion();
  Intrusion(const Intrusion&) = delete;
  Intrusion& operator=(const Intrusion&) = delete;

  static bool is_under_way();

 private:
  std::uint64_t signals_;
  int errno_;
};

/// Says that the thread is inside the driver, whose own accesses are no hazard.
void set_inside_driver(bool inside);

/// The process's one watcher, behind a lock and joined to the shim. The driver's threads make
/// system calls too, so nobody may call the driver or the loader with the lock held.
class Session {
 public:
  /// Only under an Intrusion.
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
  static Session& start(bool managed_is_exclusive, Surroundings& surroundings,
                        Budget budget = Budget());

  /// Null before `start`, and in a fork.
  static Session* current();

  Locked lock() { return Locked(*this); }
  Surroundings& surroundings() const { return surroundings_; }
  const StringFunctions& string_functions() const { return string_functions_; }
  bool can_guard() const { return set_hooks_ != nullptr; }

  /// With no lock.
  bool may_be_watched(AddressRange range) const { return watcher_.filter().may_overlap(range); }

  /// If the surroundings no longer hear calls, opens every page and says so. Returns whether they
  /// do.
  bool confirm_hearing();

 private:
  Session(bool managed_is_exclusive, Surroundings& surroundings, Budget budget);

  Surroundings& surroundings_;
  SetShimHooks set_hooks_;
  StringFunctions string_functions_;
  std::mutex mutex_;
  Watcher watcher_;
};

}  // namespace jx
