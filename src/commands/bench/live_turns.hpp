#pragma once

#include "commands/bench/frames.hpp"

namespace jx {

// `bench` as one of the two commands of `compare --live`, which says when each frame is to run.

/// Returns whether that has started this process. If so, tells it that this is `bench`, and leaves
/// in `config` only the work that it needs.
bool join_live_comparison(BenchConfig& config);

/// If that has started this process, blocks and runs the frames that it asks for, and never
/// returns: an Error ends the run when the comparison is over, or when a route fails.
void take_live_turns_if_asked(Pipeline& pipeline, const Verifier& verifier,
                              std::vector<Route> routes, const RunHooks& hooks);

}  // namespace jx
