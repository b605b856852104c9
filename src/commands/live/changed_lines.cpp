#include "commands/live/changed_lines.hpp"

#include <cmath>

#include "base/stats/paired_change.hpp"
#include "base/stats/student.hpp"
#include "base/stats/summary.hpp"
#include "output/comparison/rows.hpp"

namespace jx {
namespace {

/// A line is shown once it has changed by this share of the frame.
constexpr double kLeastShareShown = 0.02;
constexpr std::size_t kMostLinesShown = 8;

/// One line, with a time for each trace of its side. The lines that it calls are left out.
struct TracedLine {
  std::string id;
  std::string text;
  std::optional<int> number;
  std::vector<double> own_us;  ///< A wait is the cost of another line's work, and is left out too.
  std::vector<double> gpu_us;
};

class SideLines {
 public:
  SideLines(const std::vector<TracedPair>& traces, LoopSummary TracedPair::*side, double frame_us)
      : traces_(traces.size()) {
    for (std::size_t i = 0; i < traces.size(); ++i) {
      const LoopSummary& loop = traces[i].*side;
      for (const LineCost& line : loop.lines) add(line, i, frame_us * loop.fps / 1e6);
    }
  }

  std::vector<const TracedLine*> lines() const {
    std::vector<const TracedLine*> all;
    for (const auto& entry : by_id_) all.push_back(&entry.second);
    sort_by(all, [](const TracedLine* line) { return line->number; });
    return all;
  }

 private:
  /// The GPU's work does not follow the host's drift, so `scale` is for the thread's time alone.
  void add(const LineCost& line, std::size_t trace, double scale) {
    Cost own = line;
    for (const LineCost& inner : line.inside) {
      own.add(inner, -1);
      add(inner, trace, scale);
    }
    const std::vector<double> zeros(traces_);
    TracedLine& sums =
        by_id_.try_emplace(line.id, TracedLine{line.id, line.text, line.line, zeros, zeros})
            .first->second;
    sums.own_us[trace] += scale * std::max(0.0, own.timer_us() - own.wait_us);
    sums.gpu_us[trace] += std::max(0.0, own.gpu_us);
  }

  std::size_t traces_;
  std::map<std::string, TracedLine> by_id_;
};

/// One of a line's two times on both sides.
struct LineChange {
  double base_us = 0;
  double new_us = 0;
  double sure_us = 0;  ///< The least by which it has moved, either way, 19 times in 20.

  LineChange(const RowPair<TracedLine>& pair, std::vector<double> TracedLine::*time,
             std::size_t traces) {
    const std::vector<double> zeros(traces);
    const std::vector<double>& base = pair.base != nullptr ? pair.base->*time : zeros;
    const std::vector<double>& now = pair.now != nullptr ? pair.now->*time : zeros;
    base_us = mean(base);
    new_us = mean(now);
    std::vector<double> more_us(traces);
    std::transform(now.begin(), now.end(), base.begin(), more_us.begin(), std::minus<>());
    const auto count = static_cast<double>(traces);
    sure_us = size_us() -
              student_quantile(0.95, count - 1) * standard_deviation(more_us) / std::sqrt(count);
  }

  double size_us() const { return std::abs(new_us - base_us); }
};

std::optional<CompareRow> row_of(const RowPair<TracedLine>& pair, std::size_t traces,
                                 const CompareRow& frame) {
  const LineChange own(pair, &TracedLine::own_us, traces);
  const LineChange gpu(pair, &TracedLine::gpu_us, traces);
  // Events time a run of small kernels with the gaps between them, which grow with the CPU's time.
  const bool is_gpu = gpu.sure_us > 0 && (own.sure_us <= 0 || gpu.size_us() > 1.5 * own.size_us());
  const LineChange& change = is_gpu ? gpu : own;
  if (change.sure_us <= 0 || change.size_us() < kLeastShareShown * frame.base_us.value_or(0))
    return std::nullopt;
  CompareRow row{pair.id(), Verdict::Skipped};
  if (pair.now == nullptr) {
    row = gone_row(row.id, Verdict::Removed);
  } else if (change.new_us < change.base_us) {
    row.verdict = Verdict::Faster;
  } else if (frame.verdict == Verdict::Slower) {
    row.verdict = Verdict::Slower;
  }
  if (pair.base != nullptr && pair.now != nullptr && pair.base->id != row.id)
    row.base_id = pair.base->id;
  row.base_us = change.base_us;
  row.new_us = change.new_us;
  const std::string& text = (pair.now != nullptr ? pair.now : pair.base)->text;
  row.note =
      std::string(is_gpu ? "its GPU work" : "its own time") + (text.empty() ? "" : ", in: " + text);
  return row;
}

}  // namespace

std::vector<CompareRow> changed_lines(const std::vector<TracedPair>& traces,
                                      const CompareRow& frame) {
  if (traces.size() < kFewestPairs || !frame.base_us || !frame.new_us) return {};
  const SideLines base(traces, &TracedPair::base, *frame.base_us);
  const SideLines now(traces, &TracedPair::now, *frame.new_us);
  const auto pairs =
      Pairing<TracedLine>(base.lines(), now.lines())
          .by([](const TracedLine& line) { return line.id + " " + code_of(line.text); })
          .by([](const TracedLine& line) { return code_of(line.text); })
          .by([](const TracedLine& line) { return line.id; })
          .by([](const TracedLine& line) {
            return line.number ? std::to_string(*line.number) : "";
          })
          .pairs();
  std::vector<CompareRow> rows;
  for (const RowPair<TracedLine>& pair : pairs) {
    if (auto row = row_of(pair, traces.size(), frame)) rows.push_back(std::move(*row));
  }
  sort_by(rows, [](const CompareRow& row) { return -std::abs(*row.new_us - *row.base_us); });
  rows.resize(std::min(rows.size(), kMostLinesShown));
  return rows;
}

}  // namespace jx
