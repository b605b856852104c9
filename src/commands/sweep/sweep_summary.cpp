#include "commands/sweep/sweep_summary.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/format.hpp"
#include "base/stats/summary.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

/// Even a Nano moves this much in a tenth of a microsecond.
constexpr std::uint64_t kLargestOfFixedCost = 1024;

/// However noisy the runs, a strategy that is this much slower than the fastest is not the best.
constexpr double kWidestTie = 1.25;

using SweepRows = std::vector<const SweepRow*>;

/// For each strategy that ties for first place at a size, its latency over the fastest one's.
using Leaders = std::map<std::string, double>;

SweepRows measured_rows(const SweepReport& report, SweepMode mode) {
  SweepRows rows;
  for (const SweepRow& row : report.results) {
    if (row.mode == mode && row.latency_us) rows.push_back(&row);
  }
  return rows;
}

std::optional<SweepCurve> curve_of(const std::string& strategy, SweepMode mode,
                                   const SweepRows& rows) {
  SweepCurve curve{strategy, mode, std::nullopt, 0, 0};
  std::vector<double> small_us;
  for (const SweepRow* row : rows) {
    if (row->strategy != strategy) continue;
    if (row->bytes <= kLargestOfFixedCost) small_us.push_back(*row->latency_us);
    if (*row->gb_per_s <= curve.peak_gb_per_s) continue;
    curve.peak_gb_per_s = *row->gb_per_s;
    curve.peak_bytes = row->bytes;
  }
  if (curve.peak_bytes == 0) return std::nullopt;
  if (!small_us.empty()) curve.fixed_us = median(small_us);
  return curve;
}

Leaders leaders_among(const SweepRows& rows) {
  const SweepRow& fastest = **std::min_element(
      rows.begin(), rows.end(),
      [](const SweepRow* a, const SweepRow* b) { return *a->latency_us < *b->latency_us; });
  Leaders leaders;
  for (const SweepRow* row : rows) {
    const double ratio = *row->latency_us / *fastest.latency_us;
    if (ratio <= kWidestTie && !clearly_slower(samples_of(*row), samples_of(fastest))) {
      leaders[row->strategy] = ratio;
    }
  }
  return leaders;
}

bool has_row(const SweepRows& rows, const std::string& strategy, std::uint64_t bytes) {
  return std::any_of(rows.begin(), rows.end(), [&](const SweepRow* row) {
    return row->strategy == strategy && row->bytes == bytes;
  });
}

/// Picks leaders with as few changes as the ties allow, so that noise makes no crossing. Of the
/// leaders at a size, the pick is the strategy that leads longest, and then the fastest. A strategy
/// that leads for as far as it was measured, as managed memory may, has lost to none.
void add_leads(SweepMode mode, const SweepRows& rows, std::vector<SweepLead>& leads) {
  std::map<std::uint64_t, SweepRows> by_size;
  for (const SweepRow* row : rows) by_size[row->bytes].push_back(row);
  std::vector<std::uint64_t> sizes;
  std::vector<Leaders> leaders;
  for (const auto& size : by_size) {
    sizes.push_back(size.first);
    leaders.push_back(leaders_among(size.second));
  }
  for (std::size_t first = 0; first < sizes.size();) {
    std::string best;
    std::size_t best_end = 0;
    std::pair<std::size_t, double> best_claim;
    for (const auto& leader : leaders[first]) {
      std::size_t end = first;
      double merit = 0;
      for (; end < sizes.size() && leaders[end].count(leader.first) != 0; ++end) {
        merit -= std::log(leaders[end][leader.first]);
      }
      const bool is_beaten = end < sizes.size() && has_row(rows, leader.first, sizes[end]);
      const auto claim =
          std::make_pair(is_beaten ? end : sizes.size(), merit / static_cast<double>(end - first));
      if (claim <= best_claim) continue;
      best = leader.first;
      best_end = end;
      best_claim = claim;
    }
    leads.push_back({best, mode, sizes[first], sizes[best_end - 1]});
    first = best_end;
  }
}

/// Adds one finding for each strategy and cause, however many sizes failed.
void add_sweep_failures(SweepReport& report) {
  std::set<std::pair<std::string, std::string>> told;
  for (const SweepRow& row : report.results) {
    const bool wrong = row.status == RowStatus::WrongData;
    if (!wrong && row.status != RowStatus::Failed) continue;
    if (!told.insert({row.strategy, row.reason.value_or("")}).second) continue;
    report.findings.push_back(
        {wrong ? "wrong-data" : "strategy-failed", Severity::Error, Basis::Measured,
         strf("{} {}, first at {}: {}.", row.strategy, wrong ? "gave wrong data" : "failed",
              size_phrase(row.bytes), row.reason.value_or("")),
         "Those rows have no figures."});
  }
}

std::string lead_phrase(const SweepLead& lead) {
  if (lead.from_bytes == lead.to_bytes) {
    return strf("{} at {}", lead.strategy, size_phrase(lead.from_bytes));
  }
  return strf("{} from {} to {}", lead.strategy, size_phrase(lead.from_bytes),
              size_phrase(lead.to_bytes));
}

void add_best(SweepMode mode, SweepReport& report) {
  const auto in_mode = [&](const auto& item) { return item.mode == mode; };
  if (std::count_if(report.curves.begin(), report.curves.end(), in_mode) < 2) return;
  std::vector<std::string> phrases;
  const SweepRows rows = measured_rows(report, mode);
  const SweepLead* last = nullptr;
  for (const SweepLead& lead : report.best) {
    if (!in_mode(lead)) continue;
    phrases.push_back(lead_phrase(lead));
    if (last != nullptr && !has_row(rows, last->strategy, lead.from_bytes)) {
      phrases.back() += strf(", where {} was not measured", last->strategy);
    }
    last = &lead;
  }
  report.findings.push_back({"fastest-by-size", Severity::Info, Basis::Measured,
                             strf("Fastest {}: {}.", mode_phrase(mode), join(phrases, "; ")), ""});
}

/// Advice carries its hazard, once for each strategy that is named.
void add_hazards(SweepReport& report) {
  if (report.findings.empty() || report.findings.back().id != "fastest-by-size") return;
  std::string& advice = report.findings.back().advice;
  advice =
      "Of strategies that tie, one is named. Each needs its stream synchronised before the other "
      "side uses the buffer.";
  for (const StrategyInfo& strategy : all_strategies()) {
    const bool leads = std::any_of(report.best.begin(), report.best.end(), [&](const auto& lead) {
      return lead.strategy == strategy.name;
    });
    if (leads && strategy.needs == Needs::ManagedMemory) advice += " " + strategy.hazard;
  }
  if (!report.machine.integrated.value_or(true)) {
    advice += " This GPU is discrete, so none of this says anything about a Jetson.";
  }
}

}  // namespace

RunSamples samples_of(const SweepRow& row) {
  RunSamples samples;
  for (const SweepRun& run : row.runs) samples.push_back(run.samples_us);
  return samples;
}

void summarise_sweep(SweepReport& report) {
  add_sweep_failures(report);
  for (const SweepMode mode : modes_of(report.config)) {
    const SweepRows rows = measured_rows(report, mode);
    for (const std::string& strategy : report.config.strategies) {
      if (const auto curve = curve_of(strategy, mode, rows)) report.curves.push_back(*curve);
    }
    add_leads(mode, rows, report.best);
    add_best(mode, report);
  }
  add_hazards(report);
}

}  // namespace jx
