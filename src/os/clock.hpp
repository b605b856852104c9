#pragma once

namespace jx {

/// The monotonic clock, in microseconds.
double now_us();

/// CPU time of this process, the driver's threads included.
double process_cpu_us();

/// Returns early when the user interrupts.
void sleep_until_us(double deadline_us);

}  // namespace jx
