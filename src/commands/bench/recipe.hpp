#pragma once

#include "commands/bench/route.hpp"

namespace jx {

/// The CUDA calls of a route, in order, with the syncs that they need: lines of C++ that fit a
/// screen. `logits`, `infer` and `use` are the reader's own.
std::vector<std::string> recipe_for(const Route& route, const BenchConfig& config);

}  // namespace jx
