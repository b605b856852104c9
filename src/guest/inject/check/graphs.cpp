#include "guest/inject/check/graphs.hpp"

#include <cstring>

#include "guest/inject/check/handlers.hpp"
#include "guest/inject/check/kernels.hpp"
#include "guest/inject/copies.hpp"
#include "guest/inject/recorder.hpp"

namespace jx::inject {
namespace {

// CUgraphNodeType's values, of which older headers lack some.
enum NodeType {
  kKernelNode,
  kCopyNode,
  kMemsetNode,
  kHostNode,
  kChildNode,
  kEmptyNode,
  kWaitNode,
  kRecordNode,
  kSignalNode,
  kAllocateNode = 10,
  kFreeNode,
  kMemoryOperationNode
};

struct Graph {
  std::map<CUgraphNode, EnqueuedWork> nodes;
  std::shared_ptr<const EnqueuedWork> whole;  ///< Made when it is first launched.
};

struct Graphs {
  std::mutex mutex;
  std::map<CUgraphExec, Graph> by_handle;
};

Graphs& graphs() {
  static auto* const instance = new Graphs;
  return *instance;
}

template <class Item>
void append(std::vector<Item>& items, const std::vector<Item>& more) {
  items.insert(items.end(), more.begin(), more.end());
}

EnqueuedWork sum_of(const std::map<CUgraphNode, EnqueuedWork>& nodes) {
  EnqueuedWork sum;
  sum.is_graph = true;
  sum.quiet_launches = std::make_shared<std::atomic<std::uint32_t>>(0);
  for (const auto& node : nodes) {
    const EnqueuedWork& work = node.second;
    append(sum.operations, work.operations);
    append(sum.awaited_events, work.awaited_events);
    append(sum.recorded_events, work.recorded_events);
    sum.unread_kernels += work.unread_kernels;
    sum.has_unread_nodes = sum.has_unread_nodes || work.has_unread_nodes;
    sum.signals_host = sum.signals_host || work.signals_host;
  }
  return sum;
}

EnqueuedWork kernel_work(const KernelNode& node) {
  bool is_read = false;
  EnqueuedWork work;
  work.operations.push_back(kernel_operation(node, nullptr, is_read));
  work.unread_kernels = is_read ? 0 : 1;
  work.operations.front().words.shrink_to_fit();
  return work;
}

EnqueuedWork copy_work(Operation copy) {
  copy.name = recorder().name_number("cuGraphLaunch");
  EnqueuedWork work;
  work.operations = {std::move(copy)};
  return work;
}

std::map<CUgraphNode, EnqueuedWork> nodes_of(CUgraph graph);

EnqueuedWork work_of_node(CUgraphNode node) {
  const Driver& cuda = driver();
  const int type = ask(cuda.node_type, node).value_or(-1);
  EnqueuedWork work;
  if (type == kKernelNode) {
    if (const auto kernel = ask(cuda.kernel_node, node)) return kernel_work(*kernel);
  } else if (type == kCopyNode) {
    if (const auto copy = ask(cuda.copy_node, node)) return copy_work(copy_operation(*copy));
  } else if (type == kMemsetNode) {
    if (const auto memset = ask(cuda.memset_node, node))
      return copy_work(memset_operation(*memset));
  } else if (type == kChildNode) {
    if (const auto child = ask(cuda.child_graph, node)) return sum_of(nodes_of(*child));
  } else if (type == kWaitNode) {
    work.awaited_events = {address_of(ask(cuda.awaited_event, node).value_or(nullptr))};
    return work;
  } else if (type == kRecordNode) {
    work.recorded_events = {address_of(ask(cuda.recorded_event, node).value_or(nullptr))};
    return work;
  }
  work.signals_host = type == kHostNode || type == kSignalNode || type == kMemoryOperationNode;
  work.has_unread_nodes = type != kEmptyNode && type != kAllocateNode && type != kFreeNode;
  return work;
}

std::map<CUgraphNode, EnqueuedWork> nodes_of(CUgraph graph) {
  std::map<CUgraphNode, EnqueuedWork> nodes;
  for (CUgraphNode node : nodes_in(graph)) nodes[node] = work_of_node(node);
  return nodes;
}

void keep_graph(CUgraphExec handle, CUgraph graph) {
  Graph kept{nodes_of(graph), nullptr};
  const std::lock_guard<std::mutex> lock(graphs().mutex);
  graphs().by_handle[handle] = std::move(kept);
}

/// With no `work`, the node no longer does what we think, and only what orders it is kept.
void change_node(const Arguments& given, std::optional<EnqueuedWork> work) {
  auto* const changed = given.as<CUgraphNode>(arg::Object);
  const std::lock_guard<std::mutex> lock(graphs().mutex);
  Graph& graph = graphs().by_handle[given.as<CUgraphExec>(arg::Subject)];
  graph.whole.reset();
  // After an update from another graph, the program's handles are still the first graph's.
  const bool is_known = graph.nodes.count(changed) != 0;
  for (auto& node : graph.nodes) {
    if (is_known && node.first != changed) continue;
    node.second.operations.clear();
    node.second.has_unread_nodes = true;
  }
  if (work) graph.nodes[changed] = std::move(*work);
}

/// Nothing for a kind of node whose new value we do not read.
std::optional<EnqueuedWork> new_work(Role role, const void* value) {
  EnqueuedWork work;
  if (role == Role::SetsKernelNode) {
    KernelNode node{};
    std::memcpy(static_cast<void*>(&node), value, offsetof(KernelNode, kernel));
    return kernel_work(node.function != nullptr ? node : *static_cast<const KernelNode*>(value));
  }
  if (role == Role::SetsCopyNode)
    return copy_work(copy_operation(*static_cast<const CUDA_MEMCPY3D*>(value)));
  if (role == Role::SetsOtherNode) return std::nullopt;
  (role == Role::SetsRecordNode ? work.recorded_events : work.awaited_events) = {address_of(value)};
  return work;
}

void on_graph_change(CheckedCall& checked) {
  if (!checked.succeeded()) return;
  const Arguments& given = checked.arguments();
  const Role role = checked.seen.form.role;
  if (role != Role::SetsGraph)
    return change_node(given, new_work(role, given.as<const void*>(arg::Value)));
  keep_graph(static_cast<CUgraphExec>(pointer_to(given[arg::Subject] | given.at(arg::Made))),
             given.as<CUgraph>(arg::Object));
}

void before_graph_goes(CheckedCall& checked) {
  const std::lock_guard<std::mutex> lock(graphs().mutex);
  graphs().by_handle.erase(checked.arguments().as<CUgraphExec>(arg::Subject));
}

}  // namespace

std::shared_ptr<const EnqueuedWork> work_of_graph(CUgraphExec graph) {
  const std::lock_guard<std::mutex> lock(graphs().mutex);
  const auto found = graphs().by_handle.try_emplace(graph);
  Graph& kept = found.first->second;
  if (found.second) kept.nodes[nullptr].has_unread_nodes = true;
  if (!kept.whole) kept.whole = std::make_shared<const EnqueuedWork>(sum_of(kept.nodes));
  return kept.whole;
}

CallHandlers graph_handlers(const DriverCall& form) {
  if (form.role == Role::DestroysGraph) return {before_graph_goes};
  return {nullptr, form.role >= Role::SetsGraph ? on_graph_change : nullptr};
}

}  // namespace jx::inject
