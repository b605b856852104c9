#pragma once

#include "core/analysis/split.hpp"
#include "core/graph/run_graph.hpp"

namespace jx {

/// A call that may have blocked, kept until the GPU's times for what it depends on have come.
struct PendingCall {
  Call call;
  Position position;      ///< The call's own turn in its stream, if it took one.
  Frontier frontier;      ///< What the call would wait for.
  bool may_load = false;  ///< It loads a module, or is the first launch of a kernel.
  bool follows_launch = false;
  std::uint64_t next_call_ns = 0;  ///< When its thread next called CUDA, if it has.
};

struct CallSplit {
  Split split;
  double foreign_wait_us = 0;
  std::uint32_t foreign_thread = 0;
  /// Of the timed work that the call depended on and that was unfinished, what ended last.
  const Work* last_kernel = nullptr;
  const Work* last_copy = nullptr;
  std::vector<const Work*> copies = {};  ///< The copies that are billed to the call.
  bool loaded = false;                   ///< The call waited in order to load code.
};

/// Splits the call, and tells the graph what it is sure to have waited for. Returns nothing for a
/// launch or the like that the GPU did not hold up. `names` are the process's, shortened.
std::optional<CallSplit> split_traced_call(const PendingCall& pending, RunGraph& graph,
                                           const std::vector<std::string>& names);

}  // namespace jx
