#pragma once

#include <sys/types.h>

#include "guest/guard/address_range.hpp"

namespace jx::inject {

/// The sampler watches this many threads at once, each in a seat with a number.
constexpr std::size_t kSeats = 64;

// We stand in front of the C library's functions that wake a thread, to see who ends a sleep. Only
// the sampler's thread calls these two.

/// Says that the thread in this seat sleeps on this futex.
void watch_for_waker(std::size_t seat, pid_t sleeper, Address futex);

/// Ends the watch. Returns the last other thread that signalled the futex's object, or 0.
pid_t take_waker(std::size_t seat);

}  // namespace jx::inject
