#include "commands/bench/findings.hpp"

#include <cmath>

#include "base/format.hpp"
#include "base/text.hpp"
#include "commands/bench/engine_findings.hpp"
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

std::vector<const BenchRow*> ranked_in(const std::vector<BenchRow>& rows) {
  std::vector<const BenchRow*> ranked = by_rank(rows);
  while (!ranked.empty() && !ranked.back()->ranking) ranked.pop_back();
  return ranked;
}

void add_failures(const std::vector<BenchRow>& rows, Findings& findings) {
  for (const BenchRow& row : rows) {
    if (row.status != RowStatus::WrongMask && row.status != RowStatus::Failed) continue;
    const bool wrong = row.status == RowStatus::WrongMask;
    findings.push_back(
        {wrong ? "wrong-mask" : "strategy-failed", Severity::Error, Basis::Measured,
         strf("{} {}: {}.", row.payload == "upload" ? row.id : row_label(row, rows),
              !wrong                                                ? "failed"
              : row.payload == "upload" || row.payload == "outputs" ? "gave wrong data"
                                                                    : "gave a wrong mask",
              row.reason.value_or("")),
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
  std::string message =
      strf("Fastest {}: {}, {}",
           report.config.shape.has_mask() ? "from logits to a mask that the CPU has read"
                                          : "until the CPU has read the outputs",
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

/// Sets the fastest upload against the kind of memory that the traced loop uses, or else pageable.
void add_upload_winner(const BenchReport& report, Findings& findings) {
  const std::vector<const BenchRow*> ranked = ranked_in(report.uploads);
  if (ranked.size() < 2) return;
  const BenchRow& best = *ranked.front();
  std::string usual = "pageable";
  std::string subject = "an upload of " + format_bytes(best.bytes);
  for (const LoopCopies& copies : report.config.uploads) {
    if (copies.bytes != best.bytes) continue;
    if (!copies.is_pageable) usual = "pinned";
    subject = strf("the upload of {} at {}", format_bytes(best.bytes), copies.line);
  }
  std::string message = strf("Fastest for {}, with the CPU's writing of it: {}, {}", subject,
                             best.strategy, format_duration(consumed_us(best)));
  std::vector<std::string> tied;
  std::string against;
  for (const BenchRow* row : ranked) {
    if (row->ranking->rank == 1 && row != &best) tied.push_back(row->strategy);
    if (row->ranking->rank > 1 && row->strategy == usual) {
      against = strf(", against {} for {}", format_duration(consumed_us(*row)), usual);
    }
  }
  message += (tied.empty() ? "" : strf(" (tied with {})", join_prose(tied))) + against;
  findings.push_back(
      {"fastest-upload", Severity::Info, Basis::Measured, message + ".",
       best.crossing == Crossing::StagedCopy
           ? ""
           : "The GPU reads that memory later, so wait for it before you write there "
             "again."});
}

/// A strategy that a timer round the transfer alone would flatter.
void add_slow_read(const BenchReport& report, const std::vector<const BenchRow*>& ranked,
                   Findings& findings) {
  const BenchRow& best = *ranked.front();
  const BenchRow* slowest = nullptr;
  for (const BenchRow* row : ranked) {
    // With an engine, logits are among the default rows, and their argmax is no slow read.
    if (report.config.model && row->payload != best.payload) continue;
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
  add_failures(report.results, findings);
  add_failures(report.uploads, findings);
  add_engine_rates(report, findings);
  const BenchRow* attributed = attributed_row(report.results);
  if (attributed != nullptr) add_attribution(report, *attributed, findings);
  const std::vector<const BenchRow*> ranked = ranked_in(report.results);
  if (ranked.size() > 1) {
    add_winner(report, ranked, findings);
    add_slow_read(report, ranked, findings);
    add_fusing(ranked, findings);
  }
  add_binding(report, findings);
  add_upload_winner(report, findings);
  if (!ranked.empty()) add_overlap(report, *ranked.front(), findings);
  if (attributed != nullptr && report.config.inference_us > 0) {
    add_missed_inference(report.config, *attributed, findings);
  }
  return findings;
}

}  // namespace jx
