#pragma once

#include "core/analysis/split.hpp"
#include "core/analysis/work_names.hpp"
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
  bool was_held_before = false;    ///< As in a CallSplit, for the last call from its site.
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
  double shared_wait_us = 0;             ///< These three are as in a Visit.
  std::uint32_t shared_thread = 0;
  std::vector<Span> holes = {};
  bool was_held = false;  ///< The call went on for long after the last work that was recorded.
};

/// Splits the call, and tells the graph what it is sure to have waited for. Returns nothing for a
/// launch or the like that the GPU did not hold up.
std::optional<CallSplit> split_traced_call(const PendingCall& pending, RunGraph& graph,
                                           const WorkNames& names);

}  // namespace jx
