#pragma once

#include <cstdint>

namespace jx {

/// The monotonic clock, in microseconds.
double now_us();

/// CPU time of this process, the driver's threads included.
double process_cpu_us();

/// CLOCK_REALTIME, which processes can set their own clocks against.
std::uint64_t real_time_ns();

/// Returns early when the user interrupts.
void sleep_until_us(double deadline_us);

}  // namespace jx
