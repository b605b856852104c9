#pragma once

// Loops that time their own lines, as stopwatch.py does for Python.

#include <cstdio>
#include <map>
#include <string>
#include <vector>

#include "programs/frames/common.cuh"

class Stopwatch {
 public:
  explicit Stopwatch(cudaStream_t stream) : stream_(stream), events_(8) {
    for (cudaEvent_t& event : events_) cudaEventCreate(&event);
  }

  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;

  ~Stopwatch() {
    std::string lines;
    for (const auto& line : lines_) {
      lines += (lines.empty() ? "\"" : ", \"") + std::to_string(line.first) + "\": [" +
               std::to_string(line.second.first / frames_) + ", " +
               std::to_string(line.second.second / frames_) + "]";
    }
    std::printf("{\"fps\": %f, \"lines\": {%s}}\n", 1e6 * frames_ / us_between(began_, last_),
                lines.c_str());
  }

  /// The last frame's work must have ended. The first frames are not counted.
  bool next_frame(int frames) {
    for (std::size_t i = 0; i < launching_.size(); ++i) {
      float ms = 0;
      cudaEventElapsedTime(&ms, events_[2 * i], events_[2 * i + 1]);
      lines_[launching_[i]].second += 1000 * ms;
    }
    launching_.clear();
    last_ = Clock::now();
    if (++frames_ == 0) {
      lines_.clear();
      began_ = last_;
    }
    return frames_ < frames;
  }

  /// This goes before a line that starts GPU work.
  void launching() {
    cudaEventRecord(events_[2 * launching_.size()], stream_);
    is_launching_ = true;
    last_ = Clock::now();
  }

  /// This goes after each line.
  void lap(int own_line = __builtin_LINE()) {
    lines_[own_line - 1].first += us_between(last_, Clock::now());
    if (is_launching_) {
      cudaEventRecord(events_[2 * launching_.size() + 1], stream_);
      launching_.push_back(own_line - 1);
    }
    is_launching_ = false;
    last_ = Clock::now();
  }

 private:
  static double us_between(Clock::time_point from, Clock::time_point to) {
    return std::chrono::duration<double, std::micro>(to - from).count();
  }

  cudaStream_t stream_;
  std::vector<cudaEvent_t> events_;
  std::vector<int> launching_;
  bool is_launching_ = false;
  std::map<int, std::pair<double, double>> lines_;
  int frames_ = -3;
  Clock::time_point began_;
  Clock::time_point last_;
};

inline void timed_plain() {
  const Model model;
  std::vector<char> image(4 * kImage);
  char* on_gpu = nullptr;
  cudaMalloc(&on_gpu, image.size());
  for (Stopwatch watch(nullptr); watch.next_frame(250);) {
    compute(5000);
    watch.lap();
    cudaMemcpy(on_gpu, image.data(), image.size(), cudaMemcpyHostToDevice);
    watch.lap();
    watch.launching();
    network<<<1, kThreads>>>(3000);
    watch.lap();
    cudaMemcpy(image.data(), on_gpu, kImage, cudaMemcpyDeviceToHost);
    watch.lap();
    compute(2500);
    watch.lap();
  }
}

__attribute__((noinline)) inline void run_layers(cudaStream_t stream, int layers, int us) {
  for (int layer = 0; layer < layers; ++layer) network<<<1, kThreads, 0, stream>>>(us);
}

inline void timed_helpers() {
  const Model model;
  for (Stopwatch watch(model.stream); watch.next_frame(250);) {
    nap(3000);
    watch.lap();
    watch.launching();
    run_layers(model.stream, 40, 100);
    watch.lap();
    watch.launching();
    run_layers(model.stream, 10, 100);
    watch.lap();
    compute(2000);
    watch.lap();
    cudaStreamSynchronize(model.stream);
    watch.lap();
  }
}

inline void timed_graph() {
  const Model model;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t replay = nullptr;
  cudaStreamBeginCapture(model.stream, cudaStreamCaptureModeGlobal);
  run_layers(model.stream, 50, 50);
  cudaStreamEndCapture(model.stream, &graph);
  cudaGraphInstantiate(&replay, graph, nullptr, nullptr, 0);
  for (Stopwatch watch(model.stream); watch.next_frame(400);) {
    watch.launching();
    cudaGraphLaunch(replay, model.stream);
    watch.lap();
    cudaStreamSynchronize(model.stream);
    watch.lap();
    compute(2500);
    watch.lap();
  }
}

inline void timed_camera(const Model* model, int period_us, int kernel_us) {
  Camera camera(period_us);
  for (Stopwatch watch(model->stream); watch.next_frame(3000000 / period_us);) {
    camera.read();
    watch.lap();
    compute(4000);
    watch.lap();
    watch.launching();
    network<<<1, kThreads, 0, model->stream>>>(kernel_us);
    watch.lap();
    cudaStreamSynchronize(model->stream);
    watch.lap();
  }
}

inline void timed_threads() {
  const Model front;
  const Model rear;
  std::thread second(timed_camera, &rear, 25000, 6000);
  timed_camera(&front, 10000, 2000);
  second.join();
}
