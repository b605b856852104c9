#pragma once

#include <optional>

#include "core/analysis/dependencies.hpp"
#include "core/analysis/split.hpp"

namespace jx {

struct CallSplit {
  Split split;
  double foreign_wait_us = 0;
  std::uint32_t foreign_thread = 0;
  /// Of the timed work that it depended on and that had not ended when it began, what ended last.
  const Work* last_kernel = nullptr;
  const Work* last_copy = nullptr;
};

/// Splits the call that `dependencies` has just followed; `own` is what that returned. Nothing for
/// a launch or the like that no full queue held up.
std::optional<CallSplit> split_traced_call(const ApiCall& call, const Enqueued* own,
                                           Dependencies& dependencies,
                                           const std::vector<std::string>& names);

}  // namespace jx
