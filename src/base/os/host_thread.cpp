#include "base/os/host_thread.hpp"

#include <utility>

namespace jx {

HostThread::HostThread() : thread_([this] { serve(); }) {}

HostThread::~HostThread() {
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    stopping_ = true;
  }
  changed_.notify_one();
  thread_.join();
}

void HostThread::run(std::function<void()> task) {
  std::future<void> done;
  {
    const std::lock_guard<std::mutex> lock(mutex_);
    task_ = std::packaged_task<void()>(std::move(task));
    done = task_.get_future();
  }
  changed_.notify_one();
  done.get();
}

void HostThread::serve() {
  std::unique_lock<std::mutex> lock(mutex_);
  for (;;) {
    changed_.wait(lock, [&] { return stopping_ || task_.valid(); });
    if (stopping_) return;
    std::exchange(task_, {})();
  }
}

}  // namespace jx
