#pragma once

#include "guest/inject/check/checked_call.hpp"

namespace jx::inject {

/// What one call enqueues. Only a graph has more than one operation, and its are in no order.
struct EnqueuedWork {
  Operations operations;
  std::vector<Id> awaited_events;
  std::vector<Id> recorded_events;
  std::uint64_t unread_kernels = 0;
  bool has_unread_nodes = false;
  /// The work tells the CPU of its progress in a way that we do not see: a host node, say.
  bool signals_host = false;
  bool is_graph = false;
  /// A graph's, as for a Kernel.
  std::shared_ptr<std::atomic<std::uint32_t>> quiet_launches;
};

/// Never returns null.
std::shared_ptr<const EnqueuedWork> work_of_graph(CUgraphExec graph);

}  // namespace jx::inject
