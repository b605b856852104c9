// Calls that can block and are not plain copies or syncs: blocking NAME. Each comes after 4 ms of
// kernels. A test finds a line by the name in its comment.

#include <unistd.h>

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "gpu/cuda/compat.hpp"
#include "programs/kernels.cuh"

void launch_late(cudaStream_t stream);

namespace {

constexpr std::size_t kBytes = 2U << 20U;

cudaStream_t stream = nullptr;
char* on_gpu = nullptr;
char* pinned = nullptr;

template <class Frame>
void each_frame(Frame frame) {
  for (int i = 0; i < 15; ++i) {
    network<<<1, kThreads, 0, stream>>>(4000);
    frame();
    cudaStreamSynchronize(stream);  // sync
  }
}

/// The graph has a kernel after its download too.
void graph_to(char* target) {
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
  cudaMemcpyAsync(target, on_gpu, kBytes, cudaMemcpyDeviceToHost, stream);
  bystander<<<1, kThreads, 0, stream>>>(2000);
  cudaStreamEndCapture(stream, &graph);
  jx::instantiate_graph(&replay, graph);
  each_frame([&] { cudaGraphLaunch(replay, stream); });  // graph
  cudaGraphExecDestroy(replay);
}

void graph_pageable() {
  std::vector<char> pageable(kBytes);
  graph_to(pageable.data());
}

void memset_of(char* target) {
  each_frame([&] { cudaMemset(target, 0, kBytes); });  // memset
}

void prefetch() {
  constexpr std::size_t kManagedBytes = 32U << 20U;
  char* managed = nullptr;
  cudaMallocManaged(&managed, kManagedBytes);
  std::fill_n(managed, kManagedBytes, 1);
  int device = cudaCpuDeviceId;
  each_frame([&] {
    device = device == 0 ? cudaCpuDeviceId : 0;
    jx::prefetch_async(managed, kManagedBytes, device, stream);
  });
}

void attach() {
  char* managed = nullptr;
  cudaMallocManaged(&managed, kBytes);
  each_frame([&] { cudaStreamAttachMemAsync(stream, managed, 0, cudaMemAttachHost); });  // attach
}

void load() {
  network<<<1, kThreads, 0, stream>>>(50000);
  launch_late(stream);
  cudaStreamSynchronize(stream);
}

/// Nothing ever waits for the host function, which ends at once.
void frees() {
  cudaStream_t other = nullptr;
  cudaStreamCreateWithFlags(&other, cudaStreamNonBlocking);
  cudaLaunchHostFunc(
      other, [](void* /*data*/) {}, nullptr);
  each_frame([] {
    void* scratch = nullptr;
    cudaMallocHost(&scratch, 8 * kBytes);
    cudaStreamSynchronize(stream);
    ::usleep(500);
    cudaFreeHost(scratch);  // free
  });
}

#define RUN_MODEL()                                           \
  cudaMemcpy(on_gpu, pinned, kBytes, cudaMemcpyHostToDevice); \
  network<<<1, kThreads, 0, stream>>>(2000);                  \
  cudaMemcpy(pinned, on_gpu, kBytes / 8, cudaMemcpyDeviceToHost)

void both_ways() {
  each_frame([] { RUN_MODEL(); });  // both
}

/// One template's two instances, which differ in speed and never slow down.
void twins() {
  for (int i = 0; i < 150; ++i) network<1><<<1, kThreads, 0, stream>>>(1000);
  for (int i = 0; i < 15; ++i) {
    cudaStreamSynchronize(stream);
    ::usleep(15000);
    network<2><<<1, kThreads, 0, stream>>>(2500);
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> programs = {{"graph-pageable", graph_pageable},
                                                      {"graph-pinned", [] { graph_to(pinned); }},
                                                      {"memset-pinned", [] { memset_of(pinned); }},
                                                      {"memset-device", [] { memset_of(on_gpu); }},
                                                      {"prefetch", prefetch},
                                                      {"attach", attach},
                                                      {"load", load},
                                                      {"frees", frees},
                                                      {"both-ways", both_ways},
                                                      {"twins", twins}};
  if (argc != 2 || programs.count(argv[1]) == 0) return 2;
  cudaStreamCreateWithFlags(&stream, cudaStreamDefault);
  cudaMalloc(&on_gpu, kBytes);
  cudaMallocHost(&pinned, kBytes);
  load_kernels(on_gpu);
  programs.at(argv[1])();
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
