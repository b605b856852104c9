#pragma once

#include <cstdint>

namespace jx {

/// Marks our own code as running on this thread. Signals wait, since their handlers may touch
/// guarded memory, and errno is kept. It may be used in a signal handler.
class InGuestCode {
 public:
  InGuestCode();
  ~InGuestCode();
  InGuestCode(const InGuestCode&) = delete;
  InGuestCode& operator=(const InGuestCode&) = delete;

  static bool is_active();

 private:
  std::uint64_t signals_;
  int errno_;
};

}  // namespace jx
