#include "commands/bench/findings.hpp"

#include <cmath>

#include "base/format.hpp"
#include "base/text.hpp"
#include "core/analysis/blocking_advice.hpp"

namespace jx {
namespace {

using Findings = std::vector<Finding>;

constexpr double kSlowReadFactor = 3;
constexpr double kInferenceTolerance = 0.2;

double consumed_us(const BenchRow& row) {
  return row.ranking->consumed_us.median;
}

double read_us(const BenchRow& row) {
  return consumed_us(row) - row.ranking->delivered_us.median;
}

void add_failures(const BenchReport& report, Findings& findings) {
  for (const BenchRow& row : report.results) {
    if (row.status != RowStatus::WrongMask && row.status != RowStatus::Failed) continue;
    const bool wrong = row.status == RowStatus::WrongMask;
    findings.push_back({wrong ? "wrong-mask" : "strategy-failed", Severity::Error, Basis::Measured,
                        strf("{} {}: {}.", row_label(row, report.results),
                             wrong ? "gave a wrong mask" : "failed", row.reason.value_or("")),
                        "It is left out of the ranking."});
  }
}

void add_attribution(const BenchReport& report, const BenchRow& row, Findings& findings) {
  const bool copies = is_copy(row.crossing);
  const Blocking& blocking = row.attribution->blocking;
  findings.push_back(explain_blocking_call(
      {strf("the {} {}", row_label(row, report.results), copies ? "copy" : "sync"),
       blocking.call_us, blocking.split, copies}));
}

void add_winner(const BenchReport& report, const std::vector<const BenchRow*>& ranked,
                Findings& findings) {
  const BenchRow& best = *ranked.front();
  const auto label = [&](const BenchRow& row) { return row_label(row, report.results); };
  std::vector<std::string> tied;
  for (const BenchRow* row : ranked) {
    if (row != &best && row->ranking->rank == 1) tied.push_back(label(*row));
  }
  const BenchRow* usual = attributed_row(report.results);
  if (usual == nullptr || !usual->ranking || usual->ranking->rank == 1) usual = ranked.back();
  std::string message = strf("Fastest from logits to a mask that the CPU has read: {}, {}",
                             label(best), format_duration(consumed_us(best)));
  if (!tied.empty()) message += strf(" (tied with {})", join_prose(tied));
  if (usual->ranking->rank != 1) {
    message += strf(", against {} for {}", format_duration(consumed_us(*usual)), label(*usual));
  }
  std::string advice = find_strategy(best.strategy).hazard;
  if (!report.machine.integrated.value_or(true)) {
    advice += " This GPU is discrete, so the ranking says nothing about a Jetson.";
  }
  findings.push_back({"fastest-strategy", Severity::Info, Basis::Measured, message + ".", advice});
}

/// A strategy that a timer round the transfer alone would flatter.
void add_slow_read(const BenchReport& report, const std::vector<const BenchRow*>& ranked,
                   Findings& findings) {
  const BenchRow& best = *ranked.front();
  const BenchRow* slowest = nullptr;
  for (const BenchRow* row : ranked) {
    const bool flattered = row->ranking->rank > 1 &&
                           read_us(*row) > kSlowReadFactor * read_us(best) &&
                           read_us(*row) > row->ranking->delivered_us.median;
    if (flattered && (slowest == nullptr || read_us(*row) > read_us(*slowest))) slowest = row;
  }
  if (slowest == nullptr) return;
  findings.push_back({"slow-host-read", Severity::Info, Basis::Measured,
                      strf("{} delivers in {}, but the CPU then needs {} to read it ({}: {}).",
                           row_label(*slowest, report.results),
                           format_duration(slowest->ranking->delivered_us.median),
                           format_duration(read_us(*slowest)), row_label(best, report.results),
                           format_duration(read_us(best))),
                      ""});
}

/// Compares fused and separate post-processing, for the fastest row that was measured both ways.
void add_fusing(const std::vector<const BenchRow*>& ranked, Findings& findings) {
  for (const BenchRow* fused : ranked) {
    for (const BenchRow* separate : ranked) {
      if (fused->postprocess != Postprocess::Fused ||
          separate->postprocess != Postprocess::Separate || separate->strategy != fused->strategy ||
          separate->payload != fused->payload) {
        continue;
      }
      findings.push_back(
          {"fused-or-separate", Severity::Info, Basis::Measured,
           strf("{}/{} delivers in {} with upsampling and argmax fused, and in {} with a kernel "
                "for each.",
                fused->strategy, fused->payload,
                format_duration(fused->ranking->delivered_us.median),
                format_duration(separate->ranking->delivered_us.median)),
           ""});
      return;
    }
  }
}

void add_overlap(const BenchReport& report, const BenchRow& best, Findings& findings) {
  if (!best.overlapped || !best.attribution) return;
  const double alone_us = best.attribution->frame_us.median;
  findings.push_back(
      {"frames-in-flight", Severity::Info, Basis::Measured,
       strf("With {} frames in flight, {} finishes {:.1f} a second and each takes {}. One at a "
            "time, it is {:.1f} and {}.",
            best.in_flight, row_label(best, report.results), best.overlapped->frames_per_s,
            format_duration(best.overlapped->latency_us.median), 1e6 / alone_us,
            format_duration(alone_us)),
       "Each frame in flight needs its own buffer and stream."});
}

void add_missed_inference(const BenchConfig& config, const BenchRow& row, Findings& findings) {
  for (const StageFigures& stage : row.attribution->stages) {
    if (stage.stage != Stage::Inference || !stage.events_us) continue;
    if (std::abs(*stage.events_us / config.inference_us - 1) <= kInferenceTolerance) return;
    findings.push_back(
        {"inference-off-target", Severity::Info, Basis::Measured,
         strf("The stand-in network took {}, not the {} asked for.",
              format_duration(*stage.events_us), format_duration(config.inference_us)),
         "Either it cannot be sized for that time, or the GPU's speed is not what it was when the "
         "network was calibrated."});
  }
}

}  // namespace

std::vector<Finding> bench_findings(const BenchReport& report) {
  Findings findings;
  add_failures(report, findings);
  const BenchRow* attributed = attributed_row(report.results);
  if (attributed != nullptr) add_attribution(report, *attributed, findings);
  std::vector<const BenchRow*> ranked = by_rank(report.results);
  while (!ranked.empty() && !ranked.back()->ranking) ranked.pop_back();
  if (ranked.size() > 1) {
    add_winner(report, ranked, findings);
    add_slow_read(report, ranked, findings);
    add_fusing(ranked, findings);
  }
  if (!ranked.empty()) add_overlap(report, *ranked.front(), findings);
  if (attributed != nullptr) add_missed_inference(report.config, *attributed, findings);
  return findings;
}

}  // namespace jx
