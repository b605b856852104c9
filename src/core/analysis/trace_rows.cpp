#include "core/analysis/trace_rows.hpp"

#include "base/stats/summary.hpp"

namespace jx {
namespace {

constexpr std::size_t kMostSamples = 2000;
constexpr std::size_t kMostWaitedFor = 10;

/// Which of a line's visits a row has.
enum class Part { All, Uploads, Rest };

LineTally tally_of(const Totals& totals, std::uint32_t line, Part part) {
  LineTally tally;
  for (const bool uploads : {false, true}) {
    const auto found = totals.lines.find({line, uploads});
    if (found != totals.lines.end() && part != (uploads ? Part::Rest : Part::Uploads))
      tally += found->second;
  }
  return tally;
}

std::vector<double> thinned(const std::vector<double>& samples) {
  std::vector<double> kept(std::min(samples.size(), kMostSamples));
  for (std::size_t i = 0; i < kept.size(); ++i) kept[i] = samples[i * samples.size() / kept.size()];
  return kept;
}

/// Adds one run to the row, and returns the run's steady part.
LineTally add_run(const LoopAccount& run, std::uint32_t line, Part part, LineTotals& row) {
  LineTally before = tally_of(run.before, line, part);
  LineTally steady = tally_of(run.steady, line, part);
  const LineTally after = tally_of(run.after, line, part);
  // A line that ran once or twice is no part of the loop, even if it ran in the middle of it.
  if (run.loop && before.calls + steady.calls + after.calls < 3)
    before += std::exchange(steady, {});
  row.startup_calls += before.calls;
  row.startup_blocked_us += before.blocked_us;
  row.after_loop_calls += after.calls;
  row.after_loop_blocked_us += after.blocked_us;
  row.runs.push_back({run.loop ? run.loop->frames : 0, steady.calls, steady.bytes_of(),
                      steady.blocked_us, thinned(steady.each_us.values()), steady.wait_us,
                      steady.transfer_us});
  return steady;
}

void add_figures(const LineTally& tally, const Index& index, LineTotals& row) {
  row.calls = tally.calls;
  row.bytes = tally.bytes_of();
  row.blocked_us = tally.blocked_us;
  row.cpu_us = tally.cpu_us;
  if (row.calls == 0) return;
  std::map<std::string, double> waited_us;
  for (const auto& wait : tally.waited_us) waited_us[index.short_names[wait.first]] += wait.second;
  row.split = {tally.wait_us, tally.transfer_us,
               std::max(0.0, tally.blocked_us - tally.wait_us - tally.transfer_us),
               longest_first(waited_us)};
  row.split.waited_for.resize(std::min(row.split.waited_for.size(), kMostWaitedFor));
  const std::vector<double> each_us = tally.each_us.values();
  row.median_us = median(each_us);
  row.p99_us = percentile(each_us, 0.99);
  if (row.bytes > 0) std::tie(row.direction, row.memory) = tally.bytes.greatest().first;
  const bool has_copy = row.bytes > 0 || row.split.transfer_us > 0;
  if (has_copy && row.memory != MemoryKind::Managed) row.ceiling_us = row.split.ceiling_us();
}

}  // namespace

void add_rows(const std::vector<std::vector<LoopAccount>>& runs, const Index& index,
              TraceEvidence& evidence) {
  const auto row_of = [&](std::uint32_t line, Part part) {
    std::pair<LineTotals, LineTally> row{index.lines[line], {}};
    for (const auto& run : runs) row.second += add_run(run.front(), line, part, row.first);
    add_figures(row.second, index, row.first);
    row.first.split.names_lines = evidence.timed_by_events;
    return row;
  };
  const auto keep = [&](std::pair<LineTotals, LineTally>& row) {
    evidence.rows.push_back(std::move(row.first));
    evidence.tallies.push_back(std::move(row.second));
  };
  std::vector<std::pair<LineTotals, LineTally>> upload_rows;
  for (std::uint32_t line = 0; line < index.lines.size(); ++line) {
    auto uploads = row_of(line, Part::Uploads);
    auto rest = row_of(line, Part::Rest);
    if (uploads.first.bytes > 0 && rest.second.bytes_of(Direction::ToHost) > 0) {
      uploads.first.id += kUploadRowSuffix;
      upload_rows.push_back(std::move(uploads));
    } else {
      rest = row_of(line, Part::All);
    }
    keep(rest);
  }
  for (auto& row : upload_rows) keep(row);
}

}  // namespace jx
