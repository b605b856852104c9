#include "gpu/cuda/graph.hpp"

#include "gpu/cuda/compat.hpp"

namespace jx {
namespace {

using Captured = std::unique_ptr<CUgraph_st, CudaDeleter<cudaGraphDestroy>>;

Captured capture(cudaStream_t stream, const std::function<void()>& enqueue) {
  cudaGraph_t graph = nullptr;
  JX_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  try {
    enqueue();
  } catch (...) {
    cudaStreamEndCapture(stream, &graph);  // A stream left capturing would be of no more use.
    cudaGetLastError();
    const Captured discarded(graph);
    throw;
  }
  JX_CUDA(cudaStreamEndCapture(stream, &graph));
  return Captured(graph);
}

}  // namespace

Graph::Graph(cudaStream_t stream, const std::function<void()>& enqueue) {
  cudaGraphExec_t executable = nullptr;
  JX_CUDA(instantiate_graph(&executable, capture(stream, enqueue).get()));
  handle_.reset(executable);
}

void Graph::launch(cudaStream_t stream) const {
  JX_CUDA(cudaGraphLaunch(handle_.get(), stream));
}

}  // namespace jx
