#pragma once

#include <functional>

#include "gpu/cuda/stream.hpp"

namespace jx {

/// Work that was captured from a stream, ready to be replayed.
class Graph {
 public:
  /// Captures what `enqueue` puts in `stream`, and runs none of it.
  Graph(cudaStream_t stream, const std::function<void()>& enqueue);

  /// Does not block.
  void launch(cudaStream_t stream) const;

 private:
  std::unique_ptr<CUgraphExec_st, CudaDeleter<cudaGraphExecDestroy>> handle_;
};

}  // namespace jx
