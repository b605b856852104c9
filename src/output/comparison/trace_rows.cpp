#include <algorithm>
#include <cmath>

#include "base/format.hpp"
#include "base/sorting.hpp"
#include "base/stats/summary.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "core/model/catalogue.hpp"
#include "output/comparison/timing.hpp"
#include "output/comparison/trace_findings.hpp"
#include "output/comparison/trace_side.hpp"

namespace jx {
namespace {

using LinePair = RowPair<LineTotals>;

/// A line's time matters once it changes by this share of the frame.
constexpr double kLeastShareOfFrame = 0.01;

/// Rarer calls, such as an allocator's as it settles, are not part of each frame's work.
constexpr double kLeastCallsEachFrame = 0.05;

/// If only the marker's own calls have changed, most other lines are nearer to no scale at all.
bool most_lines_agree(const TraceSide& base, const TraceSide& now,
                      const std::vector<LinePair>& pairs, double scale) {
  int votes = 0;
  for (const LinePair& pair : pairs) {
    if (pair.base == nullptr || pair.now == nullptr || pair.base->id == base.loop()->marker)
      continue;
    const double own = now.calls(pair.now).mean / base.calls(pair.base).mean;
    if (std::isnormal(own))
      votes += std::abs(std::log(own / scale)) < std::abs(std::log(own)) ? 1 : -1;
  }
  return votes >= 0;
}

/// An edit can hand the end of the frame to a line that runs twice in it. Counting the base's
/// marker in both reports keeps a frame the same thing.
double frames_scale(const TraceSide& base, const TraceSide& now,
                    const std::vector<LinePair>& pairs) {
  if (base.loop() == nullptr || now.loop() == nullptr) return 1;
  for (const LinePair& pair : pairs) {
    if (pair.base == nullptr || pair.now == nullptr || pair.base->id != base.loop()->marker ||
        pair.now->id == now.loop()->marker) {
      continue;
    }
    const double scale = now.calls(pair.now).mean / base.calls(pair.base).mean;
    const bool is_far = std::isnormal(scale) && (scale < 0.75 || scale > 1.5);
    return is_far && most_lines_agree(base, now, pairs, scale) ? scale : 1;
  }
  return 1;
}

class TraceComparison {
 public:
  TraceComparison(const TraceReport& base, const TraceReport& now, CompareReport& out)
      : base_report_(base),
        new_report_(now),
        out_(out),
        metric_(choose_metric(out.config, {"blocked", "frame", "wait", "transfer", "overhead"})),
        pairs_(pair_lines(base, now)),
        base_(base),
        new_(now, frames_scale(base_, TraceSide(now), pairs_)),
        gates_time_(base_.runs() > 1 && new_.runs() > 1) {
    if (metric_.p99 && metric_.figure != "blocked" && metric_.figure != "frame") {
      throw InputError(strf("--metric: a trace keeps no p99 of a line's {}", metric_.figure));
    }
    sort_by(pairs_,
            [](const LinePair& pair) { return pair.now != nullptr ? -pair.now->blocked_us : 1; });
  }

  void run() {
    out_.base_runs = static_cast<int>(base_.runs());
    out_.new_runs = static_cast<int>(new_.runs());
    add_differences();
    if (failure_in(new_report_.findings) != nullptr &&
        failure_in(base_report_.findings) == nullptr) {
      out_.results.push_back(
          {"the program", Verdict::Fails, failure_in(new_report_.findings)->message});
    }
    if (base_.runs() == 0 || new_.runs() == 0) return;
    frame_us_ = median(base_.period_us(false));
    judge_ = TimeJudge(all_timings(), out_.config.threshold_percent);
    if (gates_frame()) {
      add_frame();
      add_late_frames();
    }
    for (const LinePair& pair : pairs_) {
      calls_grown_ += new_.calls(pair.now).mean - base_.calls(pair.base).mean;
      bytes_grown_[direction_of(pair.now)] += new_.bytes(pair.now).mean;
      bytes_grown_[direction_of(pair.base)] -= base_.bytes(pair.base).mean;
      base_bytes_ += base_.bytes(pair.base).mean;
    }
    const FrameChange frame = frame_change();
    for (const LinePair& pair : pairs_) add_line(pair, frame);
    compare_findings(base_report_, new_report_, pairs_, frame, out_.results);
  }

 private:
  static std::optional<Direction> direction_of(const LineTotals* line) {
    return line != nullptr ? line->direction : std::nullopt;
  }

  std::size_t count_pairs(bool in_base, bool in_new) const {
    return static_cast<std::size_t>(
        std::count_if(pairs_.begin(), pairs_.end(), [&](const LinePair& pair) {
          return (!in_base || pair.base != nullptr) && (!in_new || pair.now != nullptr);
        }));
  }

  void add_differences() {
    const auto loop_phrase = [](const TraceSide& side) {
      return side.loop() != nullptr ? "by " + side.loop()->marker : "none found";
    };
    const bool base_loops = base_.loop() != nullptr;
    if (count_pairs(true, false) == 0 || count_pairs(false, true) == 0) {
      out_.differences.push_back({"lines recorded", std::to_string(count_pairs(true, false)),
                                  std::to_string(count_pairs(false, true)), true});
    } else if (base_loops != (new_.loop() != nullptr) ||
               (!base_loops && (was_stopped(base_report_) || was_stopped(new_report_)))) {
      // Without frames, the totals of a program that was stopped only say when that was.
      out_.differences.push_back({"frame loop", loop_phrase(base_), loop_phrase(new_), true});
    } else if (!base_loops) {
      out_.findings.push_back(
          caution("no-frame-loop", "No frame loop was found, so each run counts as one frame."));
    }
    // Under another name and with no line in common, it is another program.
    for (Difference& difference : out_.differences) {
      if (difference.what == "command" && count_pairs(true, true) == 0) difference.blocks = true;
    }
    if (!gates_time_) {
      out_.findings.push_back(
          caution("times-not-gated",
                  "One run cannot show the noise between processes, so only findings, calls and "
                  "bytes are gated.",
                  "Trace both sides with --runs 7 to gate on time as well."));
    }
  }

  bool gates_frame() const { return metric_.figure == "blocked" || metric_.figure == "frame"; }

  Timing frame_timing() const {
    return {base_.period_us(metric_.p99), new_.period_us(metric_.p99)};
  }

  Timing line_timing(const LinePair& pair) const {
    return {base_.line_us(*pair.base, metric_), new_.line_us(*pair.now, metric_),
            std::max(Timing().least_us, kLeastShareOfFrame * frame_us_)};
  }

  std::vector<Timing> all_timings() const {
    std::vector<Timing> all;
    if (gates_frame()) all.push_back(frame_timing());
    for (const LinePair& pair : pairs_) {
      if (pair.base != nullptr && pair.now != nullptr && metric_.figure != "frame") {
        all.push_back(line_timing(pair));
      }
    }
    return all;
  }

  void judge(const Timing& timing, CompareRow& row) const {
    judge_.judge(timing, row);
    if (gates_time_) return;
    row.verdict = Verdict::Same;
    row.note.clear();
    row.runs_needed.reset();
  }

  void add_frame() {
    CompareRow row{"the whole frame"};
    judge(frame_timing(), row);
    if (!gates_time_) row.verdict = Verdict::Skipped;
    const bool has_moved = row.verdict == Verdict::Slower || row.verdict == Verdict::Faster;
    if (has_moved && !metric_.p99 && base_.loop() != nullptr && *row.base_us * *row.new_us > 0) {
      row.note = change_of_rate(row);
    }
    out_.results.push_back(row);
  }

  /// A loop that catches up after a late frame keeps its rate. So the frames that it takes to get
  /// one on time are judged as a time would be.
  void add_late_frames() {
    const std::vector<double> base = base_.late_share();
    const std::vector<double> now = new_.late_share();
    if (!gates_time_ || base.empty() || now.empty() || mean(base) + mean(now) == 0) return;
    const auto frames_for_one_on_time = [](double late) { return 1 / (1 - late); };
    CompareRow as_time{""};
    judge_.judge({gather(base, frames_for_one_on_time), gather(now, frames_for_one_on_time), 1e-9},
                 as_time);
    CompareRow row{"late frames", as_time.verdict};
    row.note = strf("{:.1f}% of the frames were late, and now {:.1f}% are", 100 * mean(base),
                    100 * mean(now));
    row.runs_needed = as_time.runs_needed;
    out_.results.push_back(row);
  }

  FrameChange frame_change() const {
    const Timing timing{base_.period_us(false), new_.period_us(false)};
    if (median(timing.new_us) > frame_us_ * (1 + out_.config.threshold_percent / 100))
      return FrameChange::Grew;
    CompareRow row{""};
    judge(timing, row);
    return row.verdict == Verdict::Faster ? FrameChange::SurelyFaster : FrameChange::Neither;
  }

  /// Code that reaches a blocking call sooner, or loses an earlier sync, waits longer there for the
  /// same work. That is no slowdown.
  bool only_the_wait_moved(const LinePair& pair, const CompareRow& row) const {
    if (metric_.figure != "blocked" || metric_.p99) return false;
    const auto rest_us = [](const LineTotals& line, const Rate& calls) {
      return line.split.ceiling_us() / static_cast<double>(line.calls) * calls.mean;
    };
    const auto wait_us = [](const LineTotals& line, const Rate& calls) {
      return line.split.wait_us / static_cast<double>(line.calls) * calls.mean;
    };
    const Rate base_calls = base_.calls(pair.base);
    const Rate new_calls = new_.calls(pair.now);
    const double allowed_us = *row.base_us * row.threshold_percent.value_or(0) / 100;
    if (rest_us(*pair.now, new_calls) - rest_us(*pair.base, base_calls) > allowed_us ||
        wait_us(*pair.now, new_calls) - wait_us(*pair.base, base_calls) <
            (*row.new_us - *row.base_us) / 2) {
      return false;
    }
    return gpu_did_no_more_;
  }

  /// What the line does more of in each frame, unless another line does that much less.
  std::string growth_of(const LinePair& pair) const {
    const double factor = 1 + out_.config.threshold_percent / 100;
    const Rate base_calls = base_.calls(pair.base);
    const Rate new_calls = new_.calls(pair.now);
    const Rate base_bytes = base_.bytes(pair.base);
    const Rate new_bytes = new_.bytes(pair.now);
    const auto bytes = [](const Rate& rate) {
      return format_bytes(static_cast<std::uint64_t>(std::min(rate.mean, 1e18)));
    };
    std::vector<std::string> parts;
    if (new_calls.least >
            std::max(base_calls.most * factor, base_calls.most + kLeastCallsEachFrame) &&
        calls_grown_ > (new_calls.mean - base_calls.mean) / 2) {
      parts.push_back(strf("calls a frame rose from {:g} to {:g}",
                           std::round(base_calls.mean * 100) / 100,
                           std::round(new_calls.mean * 100) / 100));
    }
    const double more_bytes = new_bytes.mean - base_bytes.mean;
    if (new_bytes.least > base_bytes.most * factor &&
        bytes_grown_.at(direction_of(pair.now)) > more_bytes / 2 &&
        (new_calls.least > kLeastCallsEachFrame || more_bytes > base_bytes_ * (factor - 1))) {
      parts.push_back(
          strf("bytes a frame rose from {} to {}", bytes(base_bytes), bytes(new_bytes)));
    }
    return join_prose(parts);
  }

  void add_line(const LinePair& pair, FrameChange frame) {
    CompareRow row{pair.id(), Verdict::Added};
    const Metric metric = metric_.figure == "frame" ? Metric{"blocked", metric_.p99} : metric_;
    if (pair.base != nullptr && pair.now != nullptr) {
      if (pair.base->id != row.id) row.base_id = pair.base->id;
      row.verdict = Verdict::Same;
      if (metric_.figure != "frame") time_line(pair, row);
    } else if (pair.now != nullptr) {
      row.new_us = mean(new_.line_us(*pair.now, metric));
    } else {
      row = gone_row(row.id, Verdict::Removed);
      row.base_us = mean(base_.line_us(*pair.base, metric));
    }
    row.base_calls = base_.calls(pair.base).mean;
    row.new_calls = new_.calls(pair.now).mean;
    row.base_bytes = base_.bytes(pair.base).mean;
    row.new_bytes = new_.bytes(pair.now).mean;
    if (const std::string growth = growth_of(pair); !growth.empty()) {
      row.verdict = Verdict::Slower;
      row.runs_needed.reset();
      row.note = growth + (pair.now->text.empty() ? "" : ", in: " + pair.now->text);
    }
    // A better loop may well wait at a new line, or longer at an old one.
    if (frame == FrameChange::SurelyFaster && gates_frame() && !metric_.p99 &&
        row.verdict >= Verdict::Inconclusive) {
      row.verdict = pair.base != nullptr ? Verdict::Same : Verdict::Added;
      row.runs_needed.reset();
      row.note =
          "the frame is faster, so this is not gated" + (row.note.empty() ? "" : ": " + row.note);
    }
    out_.results.push_back(row);
  }

  void time_line(const LinePair& pair, CompareRow& row) const {
    judge(line_timing(pair), row);
    if (row.verdict >= Verdict::Inconclusive && only_the_wait_moved(pair, row)) {
      row.verdict = Verdict::Same;
      row.runs_needed.reset();
      row.note = "it waits longer, but the GPU's work has not grown";
    }
  }

  bool gpu_does_no_more() const {
    if (!gates_time_) return false;
    CompareRow gpu{""};
    TimeJudge({}, out_.config.threshold_percent)
        .judge({base_.gpu_busy_us(), new_.gpu_busy_us()}, gpu);
    return gpu.verdict < Verdict::Inconclusive;
  }

  const TraceReport& base_report_;
  const TraceReport& new_report_;
  CompareReport& out_;
  Metric metric_;
  std::vector<LinePair> pairs_;
  TraceSide base_;
  TraceSide new_;
  bool gates_time_;
  TimeJudge judge_{{}, 0};
  bool gpu_did_no_more_ = gpu_does_no_more();
  double frame_us_ = 0;
  double calls_grown_ = 0;
  double base_bytes_ = 0;
  std::map<std::optional<Direction>, double> bytes_grown_;
};

}  // namespace

void compare_rows(const TraceReport& base, const TraceReport& now, CompareReport& out) {
  if (base.rows_by_direction == now.rows_by_direction) {
    TraceComparison(base, now, out).run();
  } else {
    TraceComparison(with_one_row_a_line(base), with_one_row_a_line(now), out).run();
  }
}

}  // namespace jx
