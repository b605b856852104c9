// The fake driver's graphs. A graph is the operations of one stream, in order.

#include <utility>

#include "fake_cuda/engine.hpp"

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
// NOLINTBEGIN(readability-non-const-parameter)
namespace {

template <class Handle>
fake::Graph& graph_of(Handle handle) {
  return *reinterpret_cast<fake::Graph*>(handle);
}

fake::Operation& node_of(CUgraphNode node) {
  return *reinterpret_cast<fake::Operation*>(node);
}

CUresult replay(const fake::Graph& graph, CUstream stream) {
  fake::Marker staged;
  for (const fake::Operation& node : graph.nodes) {
    const fake::Marker marker = fake::enqueue(stream, node);
    if (node.kind == fake::Operation::Kind::Copy && node.to == fake::Memory::Pageable)
      staged = marker;
  }
  return fake::wait_for({staged});
}

CUresult list_nodes(fake::Graph& graph, CUgraphNode* nodes, std::size_t* count) {
  if (nodes == nullptr) *count = graph.nodes.size();
  for (std::size_t i = 0; nodes != nullptr && i < *count; ++i)
    nodes[i] = reinterpret_cast<CUgraphNode>(&graph.nodes.at(i));
  return CUDA_SUCCESS;
}

CUresult describe_kernel(fake::Operation& node, CUDA_KERNEL_NODE_PARAMS& described) {
  thread_local std::vector<void*> parameters;
  parameters.clear();
  for (std::string& argument : node.arguments) parameters.push_back(argument.data());
  described.func = reinterpret_cast<CUfunction>(node.kernel);
  described.kernelParams = parameters.data();
  return CUDA_SUCCESS;
}

CUresult change_kernel(fake::Graph& graph, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS& to) {
  for (std::size_t i = 0; i < graph.nodes.size(); ++i) {
    if (&graph.original->nodes[i] == &node_of(node))
      graph.nodes[i] = fake::kernel_operation(to.func, to.kernelParams, 1);
  }
  return CUDA_SUCCESS;
}

CUgraphNodeType type_of(const fake::Operation& node) {
  if (node.kind == fake::Operation::Kind::Kernel) return CU_GRAPH_NODE_TYPE_KERNEL;
  return node.kind == fake::Operation::Kind::Copy ? CU_GRAPH_NODE_TYPE_MEMCPY
                                                  : CU_GRAPH_NODE_TYPE_HOST;
}

}  // namespace

// clang-format off
FAKE_BOTH(cuStreamBeginCapture_v2, _ptsz, (CUstream s, CUstreamCaptureMode mode), (s, mode), fake::stream_of(s).capture = new fake::Graph; return CUDA_SUCCESS)
FAKE_BOTH(cuStreamEndCapture, _ptsz, (CUstream s, CUgraph* made), (s, made),
          *made = reinterpret_cast<CUgraph>(std::exchange(fake::stream_of(s).capture, nullptr)); return CUDA_SUCCESS)
FAKE(cuStreamIsCapturing, (CUstream s, CUstreamCaptureStatus* status), (s, status),
     *status = fake::stream_of(s).capture != nullptr ? CU_STREAM_CAPTURE_STATUS_ACTIVE : CU_STREAM_CAPTURE_STATUS_NONE; return CUDA_SUCCESS)
FAKE(cuThreadExchangeStreamCaptureMode, (CUstreamCaptureMode* mode), (mode), return CUDA_SUCCESS)
FAKE(cuGraphInstantiateWithFlags, (CUgraphExec* made, CUgraph graph, unsigned long long flags), (made, graph, flags),
     *made = reinterpret_cast<CUgraphExec>(new fake::Graph{graph_of(graph).nodes, &graph_of(graph)}); return CUDA_SUCCESS)
FAKE(cuGraphCreate, (CUgraph* made, unsigned flags), (made, flags), *made = reinterpret_cast<CUgraph>(new fake::Graph); return CUDA_SUCCESS)
FAKE(cuGraphDestroy, (CUgraph graph), (graph), delete &graph_of(graph); return CUDA_SUCCESS)
FAKE(cuGraphAddKernelNode_v2, (CUgraphNode* made, CUgraph graph, const CUgraphNode* after, size_t count, const CUDA_KERNEL_NODE_PARAMS* given), (made, graph, after, count, given),
     *made = reinterpret_cast<CUgraphNode>(&graph_of(graph).nodes.emplace_back(fake::kernel_operation(given->func, given->kernelParams, 1))); return CUDA_SUCCESS)
FAKE(cuGraphExecDestroy, (CUgraphExec graph), (graph), return CUDA_SUCCESS)
FAKE_BOTH(cuGraphLaunch, _ptsz, (CUgraphExec graph, CUstream s), (graph, s), return replay(graph_of(graph), s))
FAKE(cuGraphGetNodes, (CUgraph graph, CUgraphNode* nodes, size_t* count), (graph, nodes, count), return list_nodes(graph_of(graph), nodes, count))
FAKE(cuGraphNodeGetType, (CUgraphNode node, CUgraphNodeType* type), (node, type), *type = type_of(node_of(node)); return CUDA_SUCCESS)
FAKE(cuGraphKernelNodeGetParams_v2, (CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* described), (node, described), return describe_kernel(node_of(node), *described))
FAKE(cuGraphMemcpyNodeGetParams, (CUgraphNode node, CUDA_MEMCPY3D* described), (node, described), *described = node_of(node).copy; return CUDA_SUCCESS)
FAKE(cuGraphExecKernelNodeSetParams_v2, (CUgraphExec graph, CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS* to), (graph, node, to), return change_kernel(graph_of(graph), node, *to))
// clang-format on
// NOLINTEND(readability-non-const-parameter)
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
