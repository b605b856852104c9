#pragma once

// How a C++ loop takes the turns that accuracy.py gives it, and the changes that `trace` suggests,
// made by hand.

#include <cuda_runtime.h>
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <map>
#include <string>
#include <utility>
#include <vector>

inline void move_to_core(std::size_t core) {
  cpu_set_t cores{};
  CPU_SET(core, &cores);
  ::sched_setaffinity(0, sizeof cores, &cores);
}

class Turn {
 public:
  std::string variant;
  double seconds = 0;
  std::size_t core = 0;

  bool has(const char* change) const { return variant.find(change) != std::string::npos; }

  /// Whether to run another frame. The first few are not timed.
  bool goes_on() {
    if (timed_ >= -1) yardsticks_us_.push_back(yardstick_us());
    now_ = Clock::now();
    if (++timed_ <= 0) start_ = now_;
    return timed_ <= 0 || elapsed_us() < seconds * 1e6;
  }

  double mean_frame_us() const { return elapsed_us() / timed_; }

  double mean_yardstick_us() const {
    // A longer one than this was interrupted.
    const double longest_us = 2.5 * *std::min_element(yardsticks_us_.begin(), yardsticks_us_.end());
    double sum_us = 0;
    for (const double us : yardsticks_us_) sum_us += std::min(us, longest_us);
    return sum_us / static_cast<double>(yardsticks_us_.size());
  }

 private:
  using Clock = std::chrono::steady_clock;

  /// The same work each time, which shows how fast the host is. The first pass warms it up.
  static double yardstick_us() {
    static volatile unsigned words[64];
    Clock::time_point start;
    for (int pass = 0; pass < 2; ++pass) {
      start = Clock::now();
      for (unsigned i = 0; i < 2048; ++i) words[i % 64] = words[(i + 32) % 64] + i;
    }
    return std::chrono::duration<double, std::micro>(Clock::now() - start).count();
  }

  double elapsed_us() const {
    return std::chrono::duration<double, std::micro>(now_ - start_).count();
  }

  int timed_ = -4;
  std::vector<double> yardsticks_us_;
  Clock::time_point start_;
  Clock::time_point now_;
};

/// A host buffer that copies go through: pageable, pinned, or two pinned ones by turns.
class HostSide {
 public:
  HostSide(std::size_t bytes, bool is_pinned, bool overlaps)
      : bytes_(bytes), is_pinned_(is_pinned || overlaps), overlaps_(overlaps) {
    for (Slot& slot : slots_) {
      if (!is_pinned_) slot.data = std::calloc(bytes, 1);
      if (is_pinned_) cudaMallocHost(&slot.data, bytes);
      cudaEventCreateWithFlags(&slot.done, cudaEventDisableTiming);
    }
  }
  HostSide(const HostSide&) = delete;
  HostSide& operator=(const HostSide&) = delete;
  ~HostSide() {
    cudaDeviceSynchronize();
    for (const Slot& slot : slots_) {
      is_pinned_ ? void(cudaFreeHost(slot.data)) : std::free(slot.data);
      cudaEventDestroy(slot.done);
    }
  }

  template <class T>
  T* as() const {
    return static_cast<T*>(slots_[0].data);
  }

  void upload(void* to, cudaStream_t stream = nullptr) {
    cudaMemcpyAsync(to, slots_[0].data, bytes_, cudaMemcpyHostToDevice, stream);
    if (overlaps_) return std::swap(slots_[0], slots_[1]);
    if (is_pinned_) cudaStreamSynchronize(stream);
  }

  /// Blocks until this frame's result is there, or with overlap the last one's.
  void download(const void* from, cudaStream_t stream = nullptr) {
    cudaMemcpyAsync(slots_[0].data, from, bytes_, cudaMemcpyDeviceToHost, stream);
    if (overlaps_) {
      cudaEventRecord(slots_[0].done, stream);
      std::swap(slots_[0], slots_[1]);
      cudaEventSynchronize(slots_[0].done);
    } else if (is_pinned_) {
      cudaStreamSynchronize(stream);
    }
  }

 private:
  struct Slot {
    void* data = nullptr;
    cudaEvent_t done = nullptr;
  };

  std::size_t bytes_;
  bool is_pinned_;
  bool overlaps_;
  Slot slots_[2];
};

/// Launches `work`, or with the change `graph` a graph of it.
inline std::function<void()> captured(const Turn& turn, cudaStream_t stream,
                                      const std::function<void()>& work) {
  if (!turn.has("graph")) return work;
  cudaGraph_t graph = nullptr;
  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
  work();
  cudaStreamEndCapture(stream, &graph);
  cudaGraphExec_t ready = nullptr;
#if CUDART_VERSION >= 12000
  cudaGraphInstantiate(&ready, graph, 0);
#else
  cudaGraphInstantiate(&ready, graph, nullptr, nullptr, 0);
#endif
  return [=] { cudaGraphLaunch(ready, stream); };
}

/// Each line of input is VARIANT SECONDS CORE.
inline int take_turns(void (*loop)(Turn&)) {
  cudaFree(nullptr);
  std::cout << "ready" << std::endl;
  for (Turn turn; std::cin >> turn.variant >> turn.seconds >> turn.core; turn = {}) {
    move_to_core(turn.core);
    loop(turn);
    cudaDeviceSynchronize();
    if (const cudaError_t error = cudaGetLastError()) {
      std::cout << cudaGetErrorName(error) << std::endl;
      return 1;
    }
    std::cout << turn.mean_frame_us() << ' ' << turn.mean_yardstick_us() << std::endl;
  }
  return 0;
}
