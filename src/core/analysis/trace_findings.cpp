#include "core/analysis/trace_findings.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "core/analysis/frame_loop.hpp"
#include "core/analysis/remedies.hpp"
#include "core/model/gpu_faults.hpp"

namespace jx {
namespace {

using FindingList = std::vector<Finding>;

void add_late_error(const TraceEvidence& evidence, FindingList& findings) {
  if (!evidence.error) return;
  const StickyError& error = *evidence.error;
  const LineTotals& line = evidence.lines[error.line];
  std::vector<std::string> kernels;
  for (const auto& kernel : error.unfinished) {
    kernels.push_back(strf("{} (launched by thread {})", kernel.first, kernel.second));
  }
  std::string message = strf(
      "The first error was {} (error {}), returned by {} at {} on thread {}. That call only "
      "reports it.",
      gpu_fault_name(error.code), error.code, error.api, line.id, error.thread);
  if (!kernels.empty()) message += strf(" Not yet waited for then: {}.", join_prose(kernels));
  if (error.echoes > 0)
    message += strf(" {} only echoed it.", count_of(error.echoes, "later call"));
  findings.push_back(warning("late-error", &line, 0, message, remedy_for(Remedy::FindFault, line)));
  findings.back().severity = Severity::Error;
}

void add_warm_up(const TraceEvidence& evidence, FindingList& findings) {
  const auto& loop = evidence.loop;
  if (evidence.frames >= kEnoughFrames || evidence.steady_us == 0 || evidence.error) return;
  findings.push_back(warning(
      "warm-up", nullptr, evidence.steady_us,
      loop ? strf("Too few frames to judge: the first took {}, and the {} after it took {} each.",
                  format_duration(loop->first_frame_us), count_of(loop->frames, "steady one"),
                  format_duration(loop->period_us))
           : "Too few frames to judge: no line repeats as a frame loop, so these figures include "
             "start-up.",
      strf("A first frame also loads kernels and allocates memory. Run over {} frames.",
           kEnoughFrames)));
}

/// The loop's own line tells which language to advise in.
const LineTotals& marker_of(const TraceEvidence& evidence) {
  return *std::find_if(evidence.lines.begin(), evidence.lines.end(),
                       [&](const LineTotals& line) { return line.id == evidence.loop->marker; });
}

void add_loop_findings(const TraceEvidence& evidence, FindingList& findings) {
  if (evidence.frames < kEnoughFrames) return;
  const double busy = evidence.gpu_busy_us / evidence.steady_us;
  if (evidence.launches >= 50 * evidence.frames && busy < 0.7 &&
      evidence.launching_us > 0.5 * evidence.steady_us) {
    findings.push_back(
        warning("launch-bound", nullptr,
                std::min(evidence.launching_us, evidence.steady_us - evidence.gpu_busy_us),
                strf("The GPU is idle {:.0f}% of the time: the CPU spends {} a frame making {:.0f} "
                     "launches. "
                     "Tracing adds a little to each.",
                     100 * (1 - busy), format_duration(evidence.launching_us / evidence.frames),
                     evidence.launches / evidence.frames),
                remedy_for(Remedy::UseGraphs, marker_of(evidence))));
  }
  if (evidence.filling_streams >= 2 && evidence.filled_us > 0.9 * evidence.steady_us) {
    findings.push_back(warning(
        "gpu-saturated", nullptr, evidence.filled_us,
        strf("The GPU is busy {:.0f}% of the time, with kernels from {} streams that each fill it.",
             100 * busy, evidence.filling_streams),
        "More streams or threads will not help. Give it less work: a smaller input or model, or "
        "lower "
        "precision."));
  }
}

void add_idle_effect(const TraceEvidence& evidence, FindingList& findings) {
  if (!evidence.idle) return;
  const IdleEffect& idle = *evidence.idle;
  const auto timing = [](double us, const std::optional<double>& mhz) {
    return format_duration(us) + (mhz ? strf(" at {:.0f} MHz", *mhz) : " at an unknown clock");
  };
  const bool clock_held =
      idle.after_idle_mhz && *idle.after_idle_mhz > 0.95 * *idle.back_to_back_mhz;
  const std::string lock =
      evidence.device && evidence.device->integrated
          ? "sudo jetson_clocks"
          : strf("sudo nvidia-smi -lgc {}",
                 idle.highest_mhz > 0 ? std::to_string(idle.highest_mhz) : "MHZ");
  findings.push_back(warning(
      "slower-after-idle", nullptr, idle.lost_us,
      strf("The same kernels take {} back to back, and {} after a pause.",
           timing(idle.back_to_back_us, idle.back_to_back_mhz),
           timing(idle.after_idle_us, idle.after_idle_mhz)),
      strf(clock_held
               ? "The GPU clock did not drop in our samples, so the memory clock, cold caches or "
                 "the data may be the cause. To rule clocks out, lock them with '{}'."
               : "An idle GPU lowers its clock. Lock it with '{}', at a cost in power.",
           lock)));
}

}  // namespace

Finding warning(const std::string& id, const LineTotals* line, double at_stake_us,
                const std::string& message, const std::string& advice) {
  Finding finding{id, Severity::Warning, Basis::Measured, message, advice};
  if (line != nullptr) {
    finding.file = line->file;
    finding.line = line->line;
  }
  finding.at_stake_us = at_stake_us;
  return finding;
}

std::vector<Finding> trace_findings(const TraceEvidence& evidence, bool advise) {
  FindingList findings;
  if (advise) {
    add_warm_up(evidence, findings);
    for (std::size_t line = 0; line < evidence.lines.size(); ++line) {
      add_line_findings(evidence, line, findings);
    }
    add_loop_findings(evidence, findings);
    add_idle_effect(evidence, findings);
  }
  add_late_error(evidence, findings);
  std::stable_sort(findings.begin(), findings.end(), [](const Finding& a, const Finding& b) {
    return std::make_pair(a.severity, a.at_stake_us) > std::make_pair(b.severity, b.at_stake_us);
  });
  return findings;
}

}  // namespace jx
