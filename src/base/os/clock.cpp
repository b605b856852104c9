#include "base/os/clock.hpp"

#include <algorithm>
#include <ctime>

#include "base/os/interrupt.hpp"
#include "base/read_clock.hpp"

namespace jx {
namespace {

double read_us(clockid_t clock) {
  return static_cast<double>(read_clock_ns(clock)) / 1e3;
}

}  // namespace

double now_us() {
  return read_us(CLOCK_MONOTONIC);
}

double process_cpu_us() {
  return read_us(CLOCK_PROCESS_CPUTIME_ID);
}

std::uint64_t real_time_ns() {
  return read_clock_ns(CLOCK_REALTIME);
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
