#pragma once

#include <cuda_runtime.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

#include "gpu/kernels/spin.cuh"

// What the programs that check is tried on share.

constexpr int kInts = 1 << 18;
constexpr std::size_t kBytes = kInts * sizeof(int);
constexpr int kFrames = 6;
constexpr unsigned kThreads = 256;

/// After two milliseconds, writes `value` plus the input, if there is one.
template <class Value>
__global__ void convert(Value* output, const Value* input, int count, Value value) {
  jx::spin_until(jx::gpu_time_ns() + 2000000);
  for (int i = static_cast<int>(threadIdx.x); i < count; i += static_cast<int>(blockDim.x)) {
    output[i] = value + (input != nullptr ? input[i] : 0);
  }
}

inline void require_memory(cudaError_t code) {
  if (code != cudaSuccess) std::exit(3);
}

inline int* on_gpu(std::size_t bytes = kBytes) {
  void* made = nullptr;
  require_memory(cudaMalloc(&made, bytes));
  cudaMemset(made, 0, bytes);
  cudaDeviceSynchronize();
  return static_cast<int*>(made);
}

inline int* pinned(std::size_t bytes = kBytes, unsigned flags = cudaHostAllocDefault) {
  void* made = nullptr;
  require_memory(cudaHostAlloc(&made, bytes, flags));
  std::fill_n(static_cast<char*>(made), bytes, 0);
  return static_cast<int*>(made);
}

inline int* mapped(std::size_t bytes = kBytes) {
  return pinned(bytes, cudaHostAllocMapped);
}

inline int* managed(std::size_t bytes = kBytes) {
  void* made = nullptr;
  require_memory(cudaMallocManaged(&made, bytes));
  return static_cast<int*>(made);
}

inline cudaStream_t new_stream(unsigned flags = cudaStreamNonBlocking) {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, flags);
  return stream;
}

inline cudaEvent_t new_event() {
  cudaEvent_t event = nullptr;
  cudaEventCreate(&event);
  return event;
}

inline void begin_capture(cudaStream_t stream) {
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
}

inline cudaGraphExec_t end_capture(cudaStream_t stream, cudaGraph_t& graph) {
  cudaGraphExec_t executable = nullptr;
  cudaStreamEndCapture(stream, &graph);
  cudaGraphInstantiate(&executable, graph, nullptr, nullptr, 0);
  return executable;
}

/// Copies the first `rows` of each of four slices of 256 by 256.
inline cudaMemcpy3DParms volume_download(int* to, int* from, std::size_t rows) {
  constexpr std::size_t kPitch = 256 * sizeof(int);
  cudaMemcpy3DParms copy{};
  copy.srcPtr = make_cudaPitchedPtr(from, kPitch, 256, 256);
  copy.dstPtr = make_cudaPitchedPtr(to, kPitch, 256, 256);
  copy.extent = make_cudaExtent(kPitch, rows, 4);
  copy.kind = cudaMemcpyDeviceToHost;
  return copy;
}

/// Only where the program is `correct` must what it read be right.
struct Outcome {
  bool correct = true;
  int checked = 0;

  void expect(long long found, long long right) {
    ++checked;
    if (!correct || found == right) return;
    std::printf("read %lld, not %lld\n", found, right);
    std::exit(1);
  }
};

using Programs = std::map<std::string, void (*)()>;

/// Runs each that is named, up to a null.
inline int run_programs(const Programs& programs, char** names, const Outcome& outcome) {
  for (; *names != nullptr; ++names) {
    if (programs.count(*names) == 0) return 2;
    cudaDeviceSynchronize();
    programs.at (*names)();
    if (cudaGetLastError() != cudaSuccess) return 1;
  }
  std::printf("ran to its end, with %d results\n", outcome.checked);
  return 0;
}
