#include "commands/trace/analysis_progress.hpp"

namespace jx {

void AnalysisProgress::show(double share_done) {
  constexpr double kPeriodUs = 100e3;
  if (now_us() < show_at_us_) return;
  show_at_us_ = now_us() + kPeriodUs;
  if (!line_) line_.emplace();
  line_->show(share_done, "analysing; Ctrl-C reports what has been read");
}

}  // namespace jx
