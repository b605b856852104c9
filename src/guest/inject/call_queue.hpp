#pragma once

#include "core/model/recording.hpp"

namespace jx::inject {

// A program evicts our code and data from the cache between any two launches, so what a launch
// costs is how much of them it touches. It only copies its record here, and encoding is left to the
// thread that flushes.

/// Gives the call the number of `name`.
void queue_call(const ApiCall& call, const char* name);

/// Hands the queued calls to the recorder.
void drain_calls();

}  // namespace jx::inject
