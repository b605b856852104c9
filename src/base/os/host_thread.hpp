#pragma once

#include <condition_variable>
#include <functional>
#include <future>
#include <mutex>
#include <thread>

namespace jx {

/// A thread that stays alive between tasks, and so keeps its current CUDA context.
class HostThread {
 public:
  HostThread();
  ~HostThread();

  /// Blocks until the thread has done the task, and throws what the task threw.
  void run(std::function<void()> task);

 private:
  void serve();

  std::mutex mutex_;
  std::condition_variable changed_;
  std::packaged_task<void()> task_;
  bool stopping_ = false;
  std::thread thread_;
};

}  // namespace jx
