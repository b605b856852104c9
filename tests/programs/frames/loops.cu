// Loops of the shapes that real programs have: loops NAME [control]. A control is the same program
// without the cause. A test finds a line by the name in its comment.

#include <atomic>
#include <cstdio>
#include <map>
#include <string>
#include <vector>

#include "programs/frames/timed.cuh"

__global__ void convert(int* output, const int* input, unsigned count, int added) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) output[i] = (input != nullptr ? input[i] : 0) + added;
}

namespace {

constexpr int kFrames = 60;

bool planted = true;

void slow_stage() {
  const Model model;
  FrameQueue queue;
  std::thread capture([&] {
    Camera camera(12000);
    for (int frame = 0; frame < kFrames; ++frame) {
      if (planted) compute(12000);  // slow-stage
      if (!planted) camera.read();
      queue.put();
    }
    queue.close();
  });
  while (queue.take()) model.infer(1000);
  capture.join();
}

void slow_frames() {
  const Model model;
  Camera camera(20000);
  for (int frame = 0; frame < kFrames; ++frame) {
    camera.read();
    model.infer(2000);
    if (planted && frame % 6 == 5) compute(30000);  // slow-frames
  }
}

void shared_stream() {
  const Model big(!planted);
  const Model small(!planted);
  std::atomic<bool> is_done{false};
  std::thread other([&] {
    for (int frame = 0; frame < kFrames; ++frame) big.infer(7000);
    is_done = true;
  });
  while (!is_done) {
    nap(2000);
    small.infer(300);  // shared-stream
  }
  other.join();
}

void heavy_frame(const Model& model) {
  for (int layer = 0; layer < 12; ++layer) network<<<1, kThreads, 0, model.stream>>>(400);
  cudaStreamSynchronize(model.stream);  // shared-gpu
}

void neighbour() {
  const Model model;
  std::puts("up");
  std::fflush(stdout);
  for (const auto end = Clock::now() + std::chrono::seconds(60); Clock::now() < end;)
    heavy_frame(model);
}

void shared_gpu() {
  const Model model;
  for (int frame = 0; frame < 2 * kFrames; ++frame) heavy_frame(model);
}

void slow_host_read() {
  constexpr unsigned kScores = kImage / sizeof(int);
  const Model model;
  int* managed = nullptr;
  cudaMallocManaged(&managed, kImage);
  int* output = planted ? managed : reinterpret_cast<int*>(model.on_gpu);
  const volatile int* scores = planted ? managed : reinterpret_cast<int*>(model.pinned);
  for (int frame = 0; frame < 10 * kFrames; ++frame) {
    convert<<<kScores / kThreads, kThreads>>>(output, nullptr, kScores, frame);
    if (!planted) cudaMemcpyAsync(model.pinned, output, kImage, cudaMemcpyDeviceToHost);
    cudaDeviceSynchronize();
    for (unsigned i = 0; i < kScores; i += 37) scores[i];  // slow-host-read
  }
}

void cpu_bound() {
  const Model model;
  for (int frame = 0; frame < kFrames; ++frame) {
    compute(planted ? 9000 : 200);  // cpu-bound
    cudaMemcpyAsync(model.on_gpu, model.pinned, 8192, cudaMemcpyHostToDevice, model.stream);
    model.infer(2000);
  }
}

void watch_camera(int period_us) {
  const Model model;
  Camera camera(period_us);
  for (int frame = 0; frame < 600000 / period_us; ++frame) {
    camera.read();
    model.infer(1000);
  }
}

void two_cameras() {
  std::thread second(watch_camera, 25000);
  watch_camera(10000);
  second.join();
}

void on_image(const Model& model) {
  compute(2000);
  model.infer(2000);
}

void pool() {
  const Model model;
  FrameQueue queue;
  const auto spin = [&] {
    while (queue.take()) on_image(model);
  };
  std::vector<std::thread> threads(3);
  for (std::thread& thread : threads) thread = std::thread(spin);
  Camera camera(15000);
  for (int frame = 0; frame < kFrames; ++frame) {
    camera.read();
    queue.put();
  }
  queue.close();
  for (std::thread& thread : threads) thread.join();
}

void three_models() {
  const Model model;
  for (int frame = 0; frame < kFrames; ++frame) {
    model.infer(1000);  // first
    model.infer(3000);  // second
    model.infer(1000);  // third
  }
}

void set_up() {
  const Model model;
  for (int layer = 0; layer < 40; ++layer) {
    cudaMemcpy(model.on_gpu, model.pinned, 8192, cudaMemcpyHostToDevice);
    compute(1000);
  }
  network<<<1, kThreads>>>(50000);
  cudaMemcpy(model.pinned, model.on_gpu, 8192, cudaMemcpyDeviceToHost);  // one-pass
}

void warmed_pass() {
  const Model model;
  for (int pass = 0; pass < 5; ++pass) model.infer(10000);
  network<<<1, kThreads>>>(10000);
  cudaMemcpy(model.pinned, model.on_gpu, 8192, cudaMemcpyDeviceToHost);  // one-pass
}

void endless() {
  const Model model;
  for (;;) model.infer(5000);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)()> programs = {{"slow-stage", slow_stage},
                                                      {"slow-frames", slow_frames},
                                                      {"shared-stream", shared_stream},
                                                      {"neighbour", neighbour},
                                                      {"shared-gpu", shared_gpu},
                                                      {"slow-host-read", slow_host_read},
                                                      {"cpu-bound", cpu_bound},
                                                      {"two-cameras", two_cameras},
                                                      {"pool", pool},
                                                      {"three-models", three_models},
                                                      {"set-up", set_up},
                                                      {"warmed-pass", warmed_pass},
                                                      {"endless", endless},
                                                      {"timed-plain", timed_plain},
                                                      {"timed-helpers", timed_helpers},
                                                      {"timed-graph", timed_graph},
                                                      {"timed-threads", timed_threads}};
  if (argc < 2 || programs.count(argv[1]) == 0) return 2;
  planted = argc == 2;
  programs.at(argv[1])();
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}
