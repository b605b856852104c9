#include "output/comparison/trace_side.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <set>

#include "base/format.hpp"
#include "base/sorting.hpp"
#include "base/stats/summary.hpp"
#include "base/text.hpp"
#include "output/comparison/series.hpp"

namespace jx {
namespace {

std::vector<const LineTotals*> steady_lines(const TraceReport& report) {
  std::vector<const LineTotals*> lines;
  for (const LineTotals& line : report.results) {
    if (line.calls > 0) lines.push_back(&line);
  }
  sort_by(lines, [](const LineTotals* line) { return line->line; });
  return lines;
}

std::string action_of(const LineTotals& line) {
  // Start-up's allocations come and go, so a line that moves data is known by the data alone.
  if (line.direction) return name_of(*line.direction);
  std::vector<std::string> api = line.api;
  std::sort(api.begin(), api.end());
  return "calls " + join(api, " ");
}

const LineRun& run_of(const LineTotals& line, std::size_t index) {
  static const LineRun none{0, 0, 0, 0, {}, 0.0, 0.0};
  return index < line.runs.size() ? line.runs[index] : none;
}

/// Deals the two lists of samples together evenly, so that each frame's calls stay side by side.
void add_run(const LineRun& added, LineRun& run) {
  const std::size_t own = run.samples_us.size();
  for (std::size_t i = added.samples_us.size(); i-- > 0;) {
    const auto place = static_cast<std::ptrdiff_t>(i * own / added.samples_us.size());
    run.samples_us.insert(run.samples_us.begin() + place, added.samples_us[i]);
  }
  run.calls += added.calls;
  run.bytes += added.bytes;
  run.blocked_us += added.blocked_us;
  run.wait_us = run.wait_us.value_or(0) + added.wait_us.value_or(0);
  run.transfer_us = run.transfer_us.value_or(0) + added.transfer_us.value_or(0);
}

}  // namespace

TraceReport with_one_row_a_line(TraceReport report) {
  std::vector<LineTotals>& rows = report.results;
  for (LineTotals& upload : rows) {
    const auto line = std::find_if(rows.begin(), rows.end(), [&](const LineTotals& row) {
      return row.id + kUploadRowSuffix == upload.id;
    });
    if (line == rows.end()) continue;
    if (upload.bytes > line->bytes)
      std::tie(line->direction, line->memory) = std::tie(upload.direction, upload.memory);
    line->calls += std::exchange(upload.calls, 0);
    line->bytes += upload.bytes;
    line->blocked_us += upload.blocked_us;
    line->split.wait_us += upload.split.wait_us;
    line->split.transfer_us += upload.split.transfer_us;
    line->split.overhead_us += upload.split.overhead_us;
    for (std::size_t i = 0; i < line->runs.size(); ++i) add_run(run_of(upload, i), line->runs[i]);
  }
  std::set<std::string> said;
  const auto is_repeated = [&](const Finding& finding) {
    return !said.insert(strf("{} {} {}", finding.id, finding.file.value_or(finding.message),
                             finding.line.value_or(0)))
                .second;
  };
  std::vector<Finding>& findings = report.findings;
  findings.erase(std::remove_if(findings.begin(), findings.end(), is_repeated), findings.end());
  return report;
}

std::vector<RowPair<LineTotals>> pair_lines(const TraceReport& base, const TraceReport& now) {
  using Line = LineTotals;
  const auto scope = [](const Line& line) {
    return line.file ? strf("{}\n{}\n", *line.file, line.function) : line.id;
  };
  const auto work = [](const Line& line) {
    return strf("{}\n{}\n", action_of(line), line.bytes / line.calls);
  };
  const auto with_code = [](const Line& line, const std::string& key) {
    return line.text.empty() ? "" : key + code_of(line.text);
  };
  return Pairing<Line>(steady_lines(base), steady_lines(now))
      .by([&](const Line& line) { return with_code(line, scope(line) + work(line)); })
      .by([&](const Line& line) { return with_code(line, scope(line)); })
      .by([&](const Line& line) { return with_code(line, ""); })       // moved to another function
      .by([&](const Line& line) { return scope(line) + work(line); })  // reworded
      .by([&](const Line& line) { return scope(line) + action_of(line); })
      .by([&](const Line& line) { return line.bytes > 0 ? work(line) : ""; })
      .pairs();
}

std::vector<Series> series_of(const TraceReport& report) {
  const TraceSide side(report);
  // The length of a run that we stopped only says when that was.
  if (side.loop() == nullptr && was_stopped(report)) return {};
  std::vector<double> blocked_us(side.runs());
  for (const LineTotals* line : steady_lines(report)) {
    const std::vector<double> line_us = side.line_us(*line, {"blocked", false});
    for (std::size_t run = 0; run < line_us.size(); ++run) blocked_us[run] += line_us[run];
  }
  return {{"frame", side.period_us(false)},
          {"frame-p99", side.period_us(true)},
          {"blocked", blocked_us},
          {"gpu-work", side.gpu_busy_us()}};
}

bool was_stopped(const TraceReport& report) {
  return std::any_of(report.runs.begin(), report.runs.end(),
                     [](const RunTotals& run) { return run.stopped; });
}

TraceSide::TraceSide(const TraceReport& report, double frames_scale)
    : report_(report), frames_scale_(frames_scale) {
  const bool has_loop = loop() != nullptr;
  for (std::size_t i = 0; i < report.runs.size(); ++i) {
    if (report.runs[i].loop || !has_loop) runs_.push_back(i);
  }
}

const FrameLoop* TraceSide::loop() const {
  for (const RunTotals& run : report_.runs) {
    if (run.loop) return &*run.loop;
  }
  return nullptr;
}

double TraceSide::frames(std::size_t run) const {
  const auto& loop = report_.runs[run].loop;
  return loop ? std::max(1.0, static_cast<double>(loop->frames)) * frames_scale_ : 1;
}

Rate TraceSide::rate(const LineTotals* line, std::uint64_t LineRun::*count) const {
  if (line == nullptr || runs_.empty()) return {};
  Rate rate{0, std::numeric_limits<double>::max(), 0};
  for (const std::size_t index : runs_) {
    const LineRun& run = run_of(*line, index);
    const auto calls = static_cast<double>(run.calls);
    const double each = static_cast<double>(run.*count) / frames(index);
    const bool in_step = std::fmod(calls, frames(index)) == 0;
    const double slack = in_step ? 0 : each / calls;
    rate.mean += each / static_cast<double>(runs_.size());
    rate.least = std::min(rate.least, each - slack);
    rate.most = std::max(rate.most, each + slack);
  }
  return rate;
}

Rate TraceSide::calls(const LineTotals* line) const {
  return rate(line, &LineRun::calls);
}

Rate TraceSide::bytes(const LineTotals* line) const {
  return rate(line, &LineRun::bytes);
}

std::vector<double> TraceSide::period_us(bool p99) const {
  return gather(runs_, [&](std::size_t index) {
    const RunTotals& run = report_.runs[index];
    return p99 && run.loop ? run.loop->period_p99_us / frames_scale_
                           : run.steady_us / frames(index);
  });
}

std::vector<double> TraceSide::late_share() const {
  std::vector<double> shares;
  for (const std::size_t index : runs_) {
    const auto& loop = report_.runs[index].loop;
    if (!loop || !loop->late_frames || *loop->late_frames >= loop->frames) return {};
    shares.push_back(static_cast<double>(*loop->late_frames) / static_cast<double>(loop->frames));
  }
  return shares;
}

std::vector<double> TraceSide::gpu_busy_us() const {
  return gather(runs_,
                [&](std::size_t index) { return report_.runs[index].gpu_busy_us / frames(index); });
}

double TraceSide::blocked_us(const LineRun& run, std::size_t index, const Metric& metric) const {
  const std::vector<double>& samples = run.samples_us;
  if (samples.empty()) return run.blocked_us / frames(index);
  const double each_frame = static_cast<double>(run.calls) / frames(index);
  if (each_frame > 1.5 && each_frame == std::floor(each_frame) && samples.size() == run.calls) {
    const auto calls = static_cast<std::size_t>(each_frame);
    std::vector<double> frames_us((samples.size() + calls - 1) / calls);
    for (std::size_t i = 0; i < samples.size(); ++i) frames_us[i / calls] += samples[i];
    return metric.of(frames_us);
  }
  // Of several calls a frame, often only the first waits, and the median call would hide it.
  return each_frame * (each_frame > 1.5 && !metric.p99 ? mean(samples) : metric.of(samples));
}

std::vector<double> TraceSide::line_us(const LineTotals& line, const Metric& metric) const {
  return gather(runs_, [&](std::size_t index) {
    const LineRun& run = run_of(line, index);
    if (metric.figure == "blocked") return blocked_us(run, index, metric);
    if (runs_.size() > 1 && (!run.wait_us || !run.transfer_us)) {
      throw InputError(
          "--metric: a report does not have the split of each run; trace again, or compare the "
          "recordings");
    }
    const double wait_us = run.wait_us.value_or(line.split.wait_us);
    const double transfer_us = run.transfer_us.value_or(line.split.transfer_us);
    const double rest_us = std::max(0.0, run.blocked_us - wait_us);
    // Staging cannot be told from transfer, so for pageable memory only the sum means anything.
    const double us = metric.figure == "wait"               ? wait_us
                      : line.memory == MemoryKind::Pageable ? rest_us
                      : metric.figure == "transfer"         ? transfer_us
                                                            : std::max(0.0, rest_us - transfer_us);
    return us / frames(index);
  });
}

}  // namespace jx
