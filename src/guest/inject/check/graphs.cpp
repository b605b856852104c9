#include "guest/inject/check/graphs.hpp"

#include <cstring>

#include "guest/inject/check/copies.hpp"
#include "guest/inject/check/kernels.hpp"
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
  std::map<CUgraphNode, Workload> nodes;
  std::shared_ptr<const Workload> whole;  ///< Made when it is first launched.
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

Workload sum_of(const std::map<CUgraphNode, Workload>& nodes) {
  Workload sum;
  for (const auto& node : nodes) {
    const Workload& work = node.second;
    append(sum.operations, work.operations);
    append(sum.awaited_events, work.awaited_events);
    append(sum.recorded_events, work.recorded_events);
    sum.unread_kernels += work.unread_kernels;
    sum.has_unread_nodes = sum.has_unread_nodes || work.has_unread_nodes;
    sum.signals_host = sum.signals_host || work.signals_host;
  }
  return sum;
}

Workload kernel_work(const KernelNode& node) {
  bool is_read = false;
  Workload work;
  work.operations = {kernel_operation(node.function != nullptr ? node.function : node.kernel,
                                      nullptr, node.parameters, node.extra, is_read)};
  work.unread_kernels = is_read ? 0 : 1;
  Session::current()->lock()->space().drop_other_words(work.operations.front());
  return work;
}

Workload copy_work(Operation copy) {
  copy.name = recorder().name_number("cuGraphLaunch");
  Workload work;
  work.operations = {std::move(copy)};
  return work;
}

std::map<CUgraphNode, Workload> nodes_of(CUgraph graph);

template <class Answer>
std::optional<Answer> ask(Driver::NodeQuery<Answer> query, CUgraphNode node) {
  Answer answer{};
  if (query == nullptr || query(node, &answer) != CUDA_SUCCESS) return std::nullopt;
  return answer;
}

Workload work_of_node(CUgraphNode node) {
  const Driver& cuda = driver();
  const int type = ask(cuda.node_type, node).value_or(-1);
  Workload work;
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

std::map<CUgraphNode, Workload> nodes_of(CUgraph graph) {
  std::size_t count = 0;
  driver().graph_nodes(graph, nullptr, &count);
  std::vector<CUgraphNode> handles(count);
  if (count > 0) driver().graph_nodes(graph, handles.data(), &count);
  std::map<CUgraphNode, Workload> nodes;
  for (CUgraphNode node : handles) nodes[node] = work_of_node(node);
  return nodes;
}

void keep_graph(CUgraphExec handle, CUgraph graph) {
  Graph kept{nodes_of(graph), nullptr};
  const std::lock_guard<std::mutex> lock(graphs().mutex);
  graphs().by_handle[handle] = std::move(kept);
}

// Each family of functions starts with the same parameters.
struct Instantiation {
  CUgraphExec* made;
  CUgraph graph;
};
struct Update {
  CUgraphExec handle;
  CUgraph graph;
};
struct NodeChange {
  CUgraphExec handle;
  CUgraphNode node;
  const void* value;
};

/// With no `work`, the node no longer does what we think, and only what orders it is kept.
void change_node(const CheckedCall& call, std::optional<Workload> work) {
  const auto& change = call.as<NodeChange>();
  const std::lock_guard<std::mutex> lock(graphs().mutex);
  Graph& graph = graphs().by_handle[change.handle];
  graph.whole.reset();
  // After an update from another graph, the program's handles are still the first graph's.
  const bool is_known = graph.nodes.count(change.node) != 0;
  for (auto& node : graph.nodes) {
    if (is_known && node.first != change.node) continue;
    node.second.operations.clear();
    node.second.has_unread_nodes = true;
  }
  if (work) graph.nodes[change.node] = std::move(*work);
}

template <Workload (*Read)(const void* value)>
void on_node_set(CheckedCall& call) {
  if (call.succeeded()) change_node(call, Read(call.as<NodeChange>().value));
}

Workload new_kernel(const void* value) {
  KernelNode node{};
  std::memcpy(&node, value, offsetof(KernelNode, kernel));
  if (node.function == nullptr) node = *static_cast<const KernelNode*>(value);
  return kernel_work(node);
}

Workload new_copy(const void* value) {
  return copy_work(copy_operation(*static_cast<const CUDA_MEMCPY3D*>(value)));
}

template <std::vector<Id> Workload::*Events>
Workload new_event(const void* value) {
  Workload work;
  work.*Events = {address_of(value)};
  return work;
}

}  // namespace

std::shared_ptr<const Workload> work_of_graph(CUgraphExec graph) {
  const std::lock_guard<std::mutex> lock(graphs().mutex);
  const auto found = graphs().by_handle.try_emplace(graph);
  Graph& kept = found.first->second;
  if (found.second) kept.nodes[nullptr].has_unread_nodes = true;
  if (!kept.whole) kept.whole = std::make_shared<const Workload>(sum_of(kept.nodes));
  return kept.whole;
}

void add_graph_handlers(HandlerTable& table) {
  for (const char* name : {"cuGraphInstantiate", "cuGraphInstantiate_v2",
                           "cuGraphInstantiateWithFlags", "cuGraphInstantiateWithParams"}) {
    table[name].leave = [](CheckedCall& call) {
      if (call.succeeded())
        keep_graph(*call.as<Instantiation>().made, call.as<Instantiation>().graph);
    };
  }
  for (const char* name : {"cuGraphExecUpdate", "cuGraphExecUpdate_v2"}) {
    table[name].leave = [](CheckedCall& call) {
      if (call.succeeded()) keep_graph(call.as<Update>().handle, call.as<Update>().graph);
    };
  }
  table["cuGraphExecDestroy"].enter = [](CheckedCall& call) {
    const std::lock_guard<std::mutex> lock(graphs().mutex);
    graphs().by_handle.erase(call.as<CUgraphExec>());
  };
  table["cuGraphExecKernelNodeSetParams"].leave = on_node_set<new_kernel>;
  table["cuGraphExecKernelNodeSetParams_v2"].leave = on_node_set<new_kernel>;
  table["cuGraphExecMemcpyNodeSetParams"].leave = on_node_set<new_copy>;
  table["cuGraphExecEventRecordNodeSetEvent"].leave =
      on_node_set<new_event<&Workload::recorded_events>>;
  table["cuGraphExecEventWaitNodeSetEvent"].leave =
      on_node_set<new_event<&Workload::awaited_events>>;
  for (const char* name : {"cuGraphExecMemsetNodeSetParams", "cuGraphExecChildGraphNodeSetParams",
                           "cuGraphExecNodeSetParams", "cuGraphNodeSetEnabled"}) {
    table[name].leave = [](CheckedCall& call) {
      if (call.succeeded()) change_node(call, std::nullopt);
    };
  }
}

}  // namespace jx::inject
