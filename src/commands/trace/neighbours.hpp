#pragma once

#include <sys/types.h>

#include <map>

#include "core/model/recording.hpp"

namespace jx {

/// Watches for processes that use CUDA beside the program, and are not being recorded. It sees only
/// those whose mappings this user may read.
class Neighbours {
 public:
  explicit Neighbours(std::string library) : library_(std::move(library)) {}

  /// Looks now and then, however often it is called, and adds new names to `run`.
  void look(RecordedRun& run);

 private:
  struct Known {
    std::uint64_t cpu_ticks = 0;
    int questions = 0;
  };

  std::string library_;
  std::map<pid_t, Known> known_;
  double period_us_ = 200e3;
  double look_at_us_ = 0;
};

}  // namespace jx
