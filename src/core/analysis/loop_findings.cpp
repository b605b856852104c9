#include "base/text.hpp"
#include "base/units.hpp"
#include "core/analysis/trace_findings.hpp"

namespace jx {
namespace {

// finding_table.inc states each threshold. They are meant to leave a healthy program alone.
class FrameRules {
 public:
  FrameRules(const TraceEvidence& all, const LoopEvidence& loop, std::vector<Finding>& findings)
      : all_(all), loop_(loop), summary_(loop.summary), findings_(findings) {}

  void apply() {
    slow_stage();
    slow_frames();
    shared_streams();
    shared_gpu();
    first_read();
    if (loop_.is_sampled) computing();
  }

 private:
  bool matters(double us, double share) const { return us >= share * summary_.frame_us(); }

  /// `us` is what is at stake in one frame.
  template <class Line, class... Facts>
  void add(Phrase phrase, const Line& line, double us, const Facts&... facts) {
    phrase.framework = framework_at(all_.rows[loop_.marker_line], all_.rows);
    findings_.push_back(placed(word_finding(phrase, fact("line", line.id), facts...), &line,
                               us * static_cast<double>(summary_.frames)));
  }

  void slow_stage() {
    if (!loop_.slow_stage) return;
    const SlowStage& stage = *loop_.slow_stage;
    add({FindingId::SlowStage}, stage.line, stage.starved_us, fact("loop", summary_.id),
        fact("starved", format_duration(stage.starved_us)), fact("busy", 100 * stage.busy_share),
        fact("cost", format_duration(stage.line.timer_us() - stage.line.asleep_us)));
  }

  void slow_frames() {
    constexpr double kLongStallUs = 250e3;
    const auto frames = static_cast<double>(summary_.frames);
    if (!matters(loop_.lateness_us, 0.05) ||
        (summary_.late_frames < kFewestThatRecur && loop_.lateness_us * frames < kLongStallUs)) {
      return;
    }
    // A paced loop that misses its beat then sleeps until the next, which is no cause.
    const auto more_us = [](const Cost& cost) { return cost.timer_us() - 0.75 * cost.asleep_us; };
    const LineCost line = line_with_most(loop_.late_lines, more_us);
    const Sums<std::string> doing = {{{"computing", line.cpu_us},
                                      {"asleep", line.asleep_us},
                                      {"waiting for the GPU", line.wait_us},
                                      {"transferring", line.transfer_us}}};
    // A line that only waits is no cause either, where another has given the GPU more work.
    const LineCost launcher =
        line_with_most(loop_.late_lines, [](const Cost& cost) { return cost.gpu_us; });
    const bool is_gpus = launcher.id != line.id && line.wait_us > line.timer_us() / 2 &&
                         launcher.gpu_us > line.wait_us / 2;
    const LineCost& cause = is_gpus ? launcher : line;
    add({FindingId::SlowFrames, is_gpus ? "gpu" : ""}, cause, loop_.lateness_us,
        fact("late", summary_.late_frames), fact("frames", summary_.frames),
        fact("were", summary_.late_frames == 1 ? "was" : "were"),
        fact("usual", format_duration(summary_.median_us)), fact("fps", format_rate(summary_.fps)),
        fact("without", format_rate(1e6 / (summary_.frame_us() - loop_.lateness_us))),
        fact("more", format_duration(is_gpus ? launcher.gpu_us : line.timer_us())),
        fact("doing", doing.greatest().first), fact("waiter", line.id));
  }

  void shared_streams() {
    for (const auto& [number, other, us] : loop_.shared_streams) {
      const LineTotals& line = all_.rows[number];
      // Workers that run the same code would each say the same.
      const auto says_so = [&](const Finding& one) {
        return one.id == "shared-stream" && one.file == line.file && one.line == line.line;
      };
      if (us < 1000 || !matters(us, 0.1) ||
          std::any_of(findings_.begin(), findings_.end(), says_so))
        continue;
      add({FindingId::SharedStream}, line, us, fact("wait", format_duration(us)),
          fact("other", other));
    }
  }

  void shared_gpu() {
    // Events show only the turn that a frame's first work has to wait for.
    const bool sees_all = !all_.timed_by_events;
    const double lost_us = summary_.unseen_us + (sees_all ? loop_.paused_us : 0);
    const bool is_much =
        sees_all ? matters(lost_us, 0.2) : lost_us >= 500 && matters(lost_us, 0.02);
    if (all_.neighbours.empty() || !is_much || !matters(loop_.whole.wait_us, 0.2)) return;
    const auto wait_us = [](const Cost& cost) { return cost.wait_us; };
    add({FindingId::SharedGpu}, line_with_most(summary_.lines, wait_us), lost_us,
        fact("lost", (sees_all ? "about " : "at least ") + format_duration(lost_us)),
        fact("wait", format_duration(loop_.whole.wait_us)),
        fact("others", join_prose({all_.neighbours.begin(), all_.neighbours.end()})));
  }

  void first_read() {
    const LineCost line =
        line_with_most(summary_.lines, [](const Cost& cost) { return cost.fault_us; });
    if (line.fault_us < 100 || !matters(line.fault_us, 0.1)) return;
    add({FindingId::SlowHostRead, "faults"}, line, line.fault_us,
        fact("faults", format_duration(std::min(line.fault_us, line.cpu_us))),
        fact("cpu", format_duration(line.cpu_us)));
  }

  void computing() {
    // The cure for the time round many calls, as in a loop of .item(), is fewer calls.
    const auto computing_us = [](const Cost& cost) {
      const bool is_calling = cost.goes_on(cost.launches + cost.copies);
      return is_calling || cost.fault_us > cost.cpu_us / 2 ? 0 : cost.cpu_us;
    };
    if (summary_.limit != Limit::Cpu || loop_.slow_stage) return;
    double all_us = 0;
    double most_us = 0;
    for (const LineCost& line : summary_.lines) {
      all_us += computing_us(line);
      most_us = std::max(most_us, computing_us(line));
    }
    // What only the late frames compute is for slow-frames to tell.
    if (all_us - loop_.lateness_us < 1000 || !matters(all_us - loop_.lateness_us, 0.3)) return;
    for (const LineCost& own : summary_.lines) {
      if (computing_us(own) < most_us && !matters(computing_us(own), 0.2)) continue;
      const LineCost line = line_with_most({own}, computing_us);
      add({FindingId::CpuBound, "line"}, line, line.cpu_us,
          fact("cpu", format_duration(line.cpu_us)),
          fact("share", 100 * line.cpu_us / summary_.frame_us()));
    }
  }

  const TraceEvidence& all_;
  const LoopEvidence& loop_;
  const LoopSummary& summary_;
  std::vector<Finding>& findings_;
};

}  // namespace

void add_frame_findings(const TraceEvidence& evidence, const LoopEvidence& loop,
                        std::vector<Finding>& findings) {
  if (loop.summary.frames >= kEnoughFrames) FrameRules(evidence, loop, findings).apply();
}

}  // namespace jx
