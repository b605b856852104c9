#pragma once

#include <cstdint>
#include <ctime>

namespace jx {

/// Returns 0 for a clock that is not there, such as that of a thread that has ended.
inline std::uint64_t read_clock_ns(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return static_cast<std::uint64_t>(time.tv_sec * 1000000000LL + time.tv_nsec);
}

}  // namespace jx
