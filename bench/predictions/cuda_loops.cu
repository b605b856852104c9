// Loops in CUDA C++, for accuracy.py: changed-loops LOOP.

#include <array>
#include <atomic>
#include <cmath>
#include <numeric>
#include <thread>

#include "turns.cuh"

namespace {

constexpr unsigned kThreads = 256;
volatile double sink = 0;

/// Its time goes with `rounds`.
__global__ void refine(float* values, int rounds) {
  float value = values[blockIdx.x * blockDim.x + threadIdx.x];
  for (int i = 0; i < rounds; ++i) value = value * 0.999F + 0.5F;
  values[blockIdx.x * blockDim.x + threadIdx.x] = value;
}

float* on_gpu(std::size_t bytes) {
  float* values = nullptr;
  cudaMalloc(&values, bytes);
  return values;
}

cudaStream_t new_stream() {
  cudaStream_t stream = nullptr;
  cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  return stream;
}

int rounds_for(const Turn& turn, int rounds) {
  return turn.has("faster-gpu") ? rounds / 2 : rounds;
}

double plan(int steps) {
  double sum = 0;
  for (int i = 0; i < steps; ++i) sum += std::sin(sum + i);
  return sum;
}

unsigned checksum(const HostSide& result, std::size_t bytes) {
  const auto* words = result.as<unsigned>();
  return std::accumulate(words, words + bytes / sizeof(unsigned), 0U);
}

/// As a first CUDA program is: it allocates in each frame, and waits after each kernel.
void beginner(Turn& turn) {
  constexpr std::size_t kBytes = 4U << 20U;
  constexpr unsigned kBlocks = kBytes / sizeof(float) / kThreads;
  HostSide frame(kBytes, turn.has("pin-upload"), turn.has("overlap"));
  HostSide result(kBytes, turn.has("pin-download"), turn.has("overlap"));
  float* const kept = on_gpu(kBytes);
  while (turn.goes_on()) {
    std::iota(frame.as<int>(), frame.as<int>() + kBytes / sizeof(int), 0);
    float* values = turn.has("allocate-once") ? kept : on_gpu(2 * kBytes);
    frame.upload(values);
    refine<<<kBlocks, kThreads>>>(values, rounds_for(turn, 40000));
    if (!turn.has("drop-sync")) cudaDeviceSynchronize();
    if (!turn.has("faster-line")) sink = plan(40000);
    refine<<<kBlocks, kThreads>>>(values, rounds_for(turn, 20000));
    result.download(values);
    if (values != kept) cudaFree(values);
    sink = checksum(result, kBytes);
  }
  cudaFree(kept);
}

/// Hundreds of kernels that are each shorter than their launch.
void solver(Turn& turn) {
  constexpr std::size_t kBytes = 64U << 10U;
  HostSide result(kBytes, turn.has("pin-download"), turn.has("overlap"));
  float* const values = on_gpu(kBytes);
  cudaStream_t stream = new_stream();
  const auto solve = captured(turn, stream, [&] {
    for (int i = 0; i < 300; ++i) refine<<<64, kThreads, 0, stream>>>(values, 100);
  });
  while (turn.goes_on()) {
    solve();
    result.download(values, stream);
    sink = checksum(result, kBytes);
  }
  cudaFree(values);
}

/// Two threads run small grids in the default stream, and so wait for each other.
void cameras(Turn& turn) {
  constexpr std::size_t kBytes = 16U << 10U;
  std::atomic<bool> is_over{false};
  const auto camera = [&](int rounds, const std::function<bool()>& goes_on) {
    HostSide result(kBytes, true, false);
    float* const values = on_gpu(kBytes);
    cudaStream_t stream = turn.has("own-stream") ? new_stream() : nullptr;
    while (goes_on()) {
      refine<<<16, kThreads, 0, stream>>>(values, rounds_for(turn, rounds));
      result.download(values, stream);
      sink = plan(4000);
    }
    is_over = true;
    cudaFree(values);
  };
  std::thread rear([&] {
    move_to_core(turn.core / 2);
    camera(500000, [&] { return !is_over; });
  });
  camera(500000, [&] { return turn.goes_on(); });
  rear.join();
}

/// Each object's pose goes up by itself, and the result's pinned buffer is made in each frame.
void tracker(Turn& turn) {
  constexpr std::size_t kObjects = 120;
  constexpr std::size_t kFloats = 256;
  constexpr std::size_t kBytes = kObjects * kFloats * sizeof(float);
  const std::size_t pieces = turn.has("batch-copies") ? 1 : kObjects;
  HostSide poses(kBytes, turn.has("pin-upload"), turn.has("overlap"));
  HostSide result(kBytes, true, turn.has("overlap"));
  float* const values = on_gpu(kBytes);
  cudaStream_t stream = new_stream();
  while (turn.goes_on()) {
    void* log = nullptr;
    if (!turn.has("allocate-once")) cudaMallocHost(&log, 8U << 20U);
    for (std::size_t i = 0; i < pieces; ++i) {
      cudaMemcpyAsync(values + i * kFloats, poses.as<float>() + i * kFloats, kBytes / pieces,
                      cudaMemcpyHostToDevice, stream);
    }
    refine<<<kObjects, kThreads, 0, stream>>>(values, rounds_for(turn, 400000));
    result.download(values, stream);
    if (log != nullptr) cudaFreeHost(log);
    sink = checksum(result, kBytes);
  }
  cudaFree(values);
}

/// Two eyes are refined side by side, in kernels that are far longer than their launches.
void stereo(Turn& turn) {
  constexpr std::size_t kBytes = 32U << 10U;
  HostSide result(2 * kBytes, turn.has("pin-download"), turn.has("overlap"));
  float* const values = on_gpu(2 * kBytes);
  const std::array<cudaStream_t, 2> streams = {new_stream(), new_stream()};
  cudaEvent_t reached = nullptr;
  cudaEventCreateWithFlags(&reached, cudaEventDisableTiming);
  const auto follow = [&](cudaStream_t later, cudaStream_t earlier) {
    cudaEventRecord(reached, earlier);
    cudaStreamWaitEvent(later, reached, 0);
  };
  const auto match = captured(turn, streams[0], [&] {
    follow(streams[1], streams[0]);
    for (std::size_t i = 0; i < 32; ++i) {
      refine<<<32, kThreads, 0, streams[i % 2]>>>(values + i % 2 * kBytes / sizeof(float),
                                                  rounds_for(turn, 80000));
    }
    follow(streams[0], streams[1]);
  });
  while (turn.goes_on()) {
    match();
    result.download(values, streams[0]);
    if (!turn.has("faster-line")) sink = plan(25000);
  }
  cudaFree(values);
}

/// Points go up, and their clusters and then a count come back in pinned memory, each with a sync.
void lidar(Turn& turn) {
  constexpr std::size_t kBytes = 2U << 20U;
  HostSide points(kBytes, turn.has("pin-upload"), turn.has("overlap"));
  HostSide clusters(kBytes / 4, true, turn.has("overlap"));
  HostSide count(sizeof(unsigned), true, turn.has("overlap"));
  float* const values = on_gpu(kBytes);
  cudaStream_t stream = new_stream();
  while (turn.goes_on()) {
    points.upload(values, stream);
    for (int i = 0; i < 6; ++i)
      refine<<<256, kThreads, 0, stream>>>(values, rounds_for(turn, 150000));
    clusters.download(values, stream);
    count.download(values, stream);
    sink = checksum(clusters, kBytes / 4) + *count.as<unsigned>();
    if (!turn.has("faster-line")) sink = plan(50000);
  }
  cudaFree(values);
}

}  // namespace

int main(int argc, char** argv) {
  const std::map<std::string, void (*)(Turn&)> loops = {
      {"beginner", beginner}, {"solver", solver}, {"cameras", cameras},
      {"tracker", tracker},   {"stereo", stereo}, {"lidar", lidar}};
  if (argc < 2 || loops.count(argv[1]) == 0) {
    std::cerr << "accuracy.py names the loops\n";
    return 2;
  }
  return take_turns(loops.at(argv[1]));
}
