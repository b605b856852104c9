#pragma once

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "programs/kernels.cuh"

// What the programs with a frame loop share.

using Clock = std::chrono::steady_clock;

constexpr std::size_t kImage = 4U << 20U;

/// Keeps a core busy for about this long.
__attribute__((noinline)) inline void compute(int us) {
  const auto until = Clock::now() + std::chrono::microseconds(us);
  for (volatile int step = 0; step % 512 != 0 || Clock::now() < until;) step = step + 1;
}

inline void nap(int us) {
  std::this_thread::sleep_for(std::chrono::microseconds(us));
}

/// A stream and two buffers of its own.
struct Model {
  explicit Model(bool has_own_stream = true) {
    if (has_own_stream) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
    cudaMalloc(&on_gpu, kImage);
    cudaMallocHost(&pinned, kImage);
    load_kernels(on_gpu);
  }

  void infer(int us) const {
    network<<<1, kThreads, 0, stream>>>(us);
    cudaMemcpyAsync(pinned, on_gpu, 8192, cudaMemcpyDeviceToHost, stream);
    cudaStreamSynchronize(stream);  // waits
  }

  cudaStream_t stream = nullptr;
  char* on_gpu = nullptr;
  char* pinned = nullptr;
};

/// Hands frames from one thread to others, and holds two at most.
class FrameQueue {
 public:
  void put() {
    std::unique_lock<std::mutex> lock(mutex_);
    has_room_.wait(lock, [&] { return frames_ < 2; });
    ++frames_;
    has_frame_.notify_one();
  }

  void close() {
    const std::lock_guard<std::mutex> lock(mutex_);
    is_closed_ = true;
    has_frame_.notify_all();
  }

  bool take() {
    std::unique_lock<std::mutex> lock(mutex_);
    has_frame_.wait(lock, [&] { return frames_ > 0 || is_closed_; });
    if (frames_ == 0) return false;
    --frames_;
    has_room_.notify_one();
    return true;
  }

 private:
  std::mutex mutex_;
  std::condition_variable has_room_;
  std::condition_variable has_frame_;
  int frames_ = 0;
  bool is_closed_ = false;
};

class Camera {
 public:
  explicit Camera(int period_us) : period_(period_us) {}

  /// A frame that nobody was waiting for is dropped.
  void read() {
    while (next_ < Clock::now()) next_ += period_;
    std::this_thread::sleep_until(next_);
    next_ += period_;
  }

 private:
  std::chrono::microseconds period_;
  Clock::time_point next_ = Clock::now();
};
