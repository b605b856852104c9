#pragma once

#include <set>
#include <vector>

#include "core/model/call.hpp"

namespace jx {

/// The host functions that have been enqueued and have not ended. Their numbers are given out
/// again, so that memory stays flat.
class HostFunctions {
 public:
  Id add(std::uint64_t serial) {
    if (spare_.empty()) spare_.push_back(serials_.size());
    const Id number = spare_.back();
    spare_.pop_back();
    if (number == serials_.size()) serials_.emplace_back();
    unfinished_.insert(serials_[number] = serial);
    return number;
  }

  void begin(Id number) { running_.insert(serials_.at(number)); }

  void end(Id number) {
    running_.erase(serials_.at(number));
    unfinished_.erase(serials_.at(number));
    spare_.push_back(number);
  }

  bool any_runs() const { return !running_.empty(); }

  /// Whether work with this serial was enqueued after one that is running, or that has not ended.
  bool runs_before(std::uint64_t serial) const { return any_runs() && *running_.begin() < serial; }
  bool is_due_before(std::uint64_t serial) const {
    return !unfinished_.empty() && *unfinished_.begin() < serial;
  }

 private:
  std::vector<std::uint64_t> serials_;  // by number
  std::vector<Id> spare_;
  std::set<std::uint64_t> unfinished_;
  std::set<std::uint64_t> running_;
};

}  // namespace jx
