#pragma once

#include <cuda_runtime_api.h>

// Every call whose form differs between CUDA 10.2 and the newest release goes through this header.

namespace jx {

/// Asynchronous. `device` may be cudaCpuDeviceId.
inline cudaError_t prefetch_async(const void* data, size_t bytes, int device, cudaStream_t stream) {
#if CUDART_VERSION >= 13000
  cudaMemLocation location{};
  location.type = device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  location.id = device == cudaCpuDeviceId ? 0 : device;
  return cudaMemPrefetchAsync(data, bytes, location, 0, stream);
#else
  return cudaMemPrefetchAsync(data, bytes, device, stream);
#endif
}

inline cudaError_t instantiate_graph(cudaGraphExec_t* executable, cudaGraph_t graph) {
#if CUDART_VERSION >= 12000
  return cudaGraphInstantiate(executable, graph, 0);
#else
  return cudaGraphInstantiate(executable, graph, nullptr, nullptr, 0);
#endif
}

/// Whether the libcuda that was loaded is the toolkit's stub, which is for linking only.
inline bool is_stub_driver(cudaError_t code) {
  return static_cast<int>(code) == 34;  // cudaErrorStubLibrary, which 10.2 has no name for
}

}  // namespace jx
