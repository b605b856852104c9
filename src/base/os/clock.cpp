#include "base/os/clock.hpp"

#include <algorithm>
#include <ctime>

#include "base/os/interrupt.hpp"

namespace jx {
namespace {

double read_us(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return static_cast<double>(time.tv_sec) * 1e6 + static_cast<double>(time.tv_nsec) / 1e3;
}

}  // namespace

double now_us() {
  return read_us(CLOCK_MONOTONIC);
}

double process_cpu_us() {
  return read_us(CLOCK_PROCESS_CPUTIME_ID);
}

std::uint64_t real_time_ns() {
  return static_cast<std::uint64_t>(read_us(CLOCK_REALTIME) * 1e3);
}

void sleep_until_us(double deadline_us) {
  // The sleep is cut into slices, because the signal may be handled on one of the driver's threads.
  constexpr double kSliceUs = 100e3;
  while (!interrupted()) {
    const double left_us = deadline_us - now_us();
    if (left_us <= 0) return;
    const timespec slice{0, static_cast<long>(std::min(left_us, kSliceUs) * 1e3)};
    ::nanosleep(&slice, nullptr);
  }
}

}  // namespace jx
