#pragma once

#include <optional>

#include "base/os/clock.hpp"
#include "base/os/terminal.hpp"

namespace jx {

/// The progress line of an analysis. A short one shows none.
class AnalysisProgress {
 public:
  /// It may be called at any rate.
  void show(double share_done);

  bool has_lasted() const { return line_.has_value(); }

 private:
  double show_at_us_ = now_us() + 500e3;
  std::optional<ProgressLine> line_;
};

}  // namespace jx
