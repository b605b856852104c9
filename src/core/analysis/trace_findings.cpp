#include "core/analysis/trace_findings.hpp"

#include "base/text.hpp"
#include "base/units.hpp"
#include "core/analysis/frame_loop.hpp"
#include "core/model/gpu_faults.hpp"

namespace jx {
namespace {

using FindingList = std::vector<Finding>;

constexpr const LineTotals* kNoLine = nullptr;

void add_late_error(const TraceEvidence& evidence, FindingList& findings) {
  if (!evidence.error) return;
  const StickyError& error = *evidence.error;
  const LineTotals& line = evidence.rows[error.line];
  std::vector<std::string> kernels;
  for (const auto& kernel : error.unfinished) {
    kernels.push_back(strf("{} (launched by thread {})", kernel.first, kernel.second));
  }
  HazardFacts facts{strf("{} at {} on thread {}", error.api, line.id, error.thread), "", ""};
  facts.fault = fault_phrase(error.code);
  if (!kernels.empty()) facts.detail = strf(" Not yet waited for then: {}.", join_prose(kernels));
  if (evidence.echoes > 0)
    facts.detail += strf(" {} only echoed it.", count_of(evidence.echoes, "later call"));
  findings.push_back(
      placed(word_hazard(HazardKind::LateError, "", Framework::Cuda, facts), &line, 0));
}

void add_warm_up(const TraceEvidence& evidence, FindingList& findings) {
  if (evidence.frames >= kEnoughFrames || evidence.steady_us == 0 || evidence.error) return;
  const FrameLoop loop = evidence.loop.value_or(FrameLoop());
  findings.push_back(placed(word_finding({FindingId::WarmUp, evidence.loop           ? ""
                                                             : evidence.was_prepared ? "one pass"
                                                                                     : "no loop"},
                                         fact("first", format_duration(loop.first_frame_us)),
                                         fact("steady", count_of(loop.frames, "steady one")),
                                         fact("each", format_duration(loop.period_us))),
                            kNoLine, evidence.steady_us));
}

void add_launch_bound(const TraceEvidence& evidence, FindingList& findings) {
  if (!is_launch_bound(evidence)) return;
  const double working_us = evidence.steady_us - evidence.stalled_us;
  // Events count the gaps between small kernels as work.
  const double idle_us = working_us - (evidence.timed_by_events ? 0 : evidence.kernel_us);
  const std::string gpu = evidence.timed_by_events ? "The GPU keeps up with all that it is given"
                                                   : strf("The GPU is idle {:.0f}% of the time",
                                                          100 * idle_us / working_us);
  // The loop's own line tells which framework to advise in.
  const LineTotals& marker =
      *std::find_if(evidence.rows.begin(), evidence.rows.end(),
                    [&](const LineTotals& line) { return line.id == evidence.loop->marker; });
  findings.push_back(
      placed(word_finding({FindingId::LaunchBound, "", framework_at(marker, evidence.rows)},
                          fact("gpu", gpu),
                          fact("cpu", format_duration(evidence.launching_us / evidence.frames)),
                          fact("launches", evidence.launches / evidence.frames)),
             kNoLine, std::min(evidence.launching_us, idle_us)));
}

void add_saturation(const TraceEvidence& evidence, FindingList& findings) {
  const double working_us = evidence.steady_us - evidence.stalled_us;
  if (evidence.frames < kEnoughFrames || evidence.filling_streams < 2 ||
      evidence.filled_us <= 0.9 * working_us) {
    return;
  }
  findings.push_back(placed(
      word_finding({FindingId::GpuSaturated}, fact("busy", 100 * evidence.kernel_us / working_us),
                   fact("streams", evidence.filling_streams)),
      kNoLine, evidence.filled_us));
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
  findings.push_back(placed(
      word_finding({FindingId::SlowerAfterIdle, clock_held ? "clock held" : ""}, fact("lock", lock),
                   fact("warm", timing(idle.back_to_back_us, idle.back_to_back_mhz)),
                   fact("cold", timing(idle.after_idle_us, idle.after_idle_mhz))),
      kNoLine, idle.lost_us));
}

}  // namespace

bool is_launch_bound(const TraceEvidence& evidence) {
  const double working_us = evidence.steady_us - evidence.stalled_us;
  if (evidence.frames < kEnoughFrames || evidence.launches < 50 * evidence.frames ||
      evidence.launching_us <= 0.5 * working_us) {
    return false;
  }
  if (!evidence.timed_by_events) return evidence.kernel_us < 0.7 * working_us;
  return !evidence.loops.empty() &&
         evidence.loops[0].whole.wait_us < 0.1 * working_us / evidence.frames;
}

std::vector<std::string> findings_that_need_kernel_times(const std::vector<Finding>& found) {
  std::vector<std::string> ids;
  for (const FindingId one :
       {FindingId::GpuSaturated, FindingId::SlowerAfterIdle, FindingId::SharedGpu}) {
    const char* id = catalogue()[static_cast<std::size_t>(one)].id;
    if (std::none_of(found.begin(), found.end(),
                     [&](const Finding& given) { return given.id == id; }))
      ids.emplace_back(id);
  }
  return ids;
}

std::vector<Finding> trace_findings(const TraceEvidence& evidence, bool advise) {
  FindingList findings;
  if (advise) {
    add_warm_up(evidence, findings);
    for (std::size_t row = 0; row < evidence.rows.size(); ++row) {
      add_line_findings(evidence, row, findings);
    }
    for (const LoopEvidence& loop : evidence.loops) add_frame_findings(evidence, loop, findings);
    add_launch_bound(evidence, findings);
  }
  if (advise && !evidence.timed_by_events) {
    add_saturation(evidence, findings);
    add_idle_effect(evidence, findings);
  }
  add_late_error(evidence, findings);
  // These two give the cause of a wait that other findings only measure, so they count double.
  const auto rank = [](const Finding& finding) {
    const bool explains = finding.id == "shared-stream" || finding.id == "shared-gpu";
    return std::make_pair(finding.severity, finding.at_stake_us.value_or(0) * (explains ? 2 : 1));
  };
  std::stable_sort(findings.begin(), findings.end(),
                   [&](const Finding& a, const Finding& b) { return rank(a) > rank(b); });
  return findings;
}

}  // namespace jx
