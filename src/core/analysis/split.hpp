#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/model/span.hpp"

namespace jx {

struct WaitedFor {
  std::string name;
  double us = 0;
};

/// Where a blocking call's time went. Each instant of the call is in exactly one of the three.
struct Split {
  /// Until the last kernel, memset or host function that the call depends on has ended.
  double wait_us = 0;
  /// After that, while a copy that the call made or depends on is running.
  double transfer_us = 0;
  /// The rest: staging, the driver, waking up.
  double overhead_us = 0;
  /// What ran during the wait, longest first.
  std::vector<WaitedFor> waited_for;
  /// Whether each of those is a line that launched work, with the most that its work can have
  /// taken.
  bool names_lines = false;

  /// The most that a faster copy can take off the call.
  double ceiling_us() const { return transfer_us + overhead_us; }
};

/// Leaves out those with no time.
std::vector<WaitedFor> longest_first(const std::map<std::string, double>& totals);

Split per_call(Split total, double calls);

/// `work` is what the call depends on, in any order, and the copy that it made.
Split split_call(const Span& call, const std::vector<GpuWork>& work);

/// The median of each part, which leaves the parts' sum near the median call.
Split median_split(const std::vector<Split>& splits);

}  // namespace jx
