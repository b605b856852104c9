#include "commands/scenario/waits.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "commands/scenario/listing.hpp"
#include "core/analysis/split.hpp"

namespace jx {
namespace {

/// How far an event may be misplaced on the host's clock.
constexpr double kClockSlackUs = 100;

/// The kernel that ended last before the call was let go, which is the one that it waited for. A
/// copy is let go when the event before it fires, and any other call when it returns.
const OpSpan* last_kernel_before(const Plan& plan, std::size_t call, double returned_us,
                                 const std::vector<OpSpan>& spans) {
  double let_go_us = returned_us;
  for (const OpSpan& timed : spans) {
    if (timed.op == call) let_go_us = std::min(let_go_us, timed.span.end_us);
  }
  const OpSpan* last = nullptr;
  for (const OpSpan& timed : spans) {
    if (timed.op < call && plan.ops[timed.op].step->verb == Verb::Launch &&
        timed.span.end_us <= let_go_us + kClockSlackUs &&
        (last == nullptr || timed.span.end_us > last->span.end_us)) {
      last = &timed;
    }
  }
  return last;
}

}  // namespace

std::vector<Sighting> measured_waits(const Plan& plan, const std::vector<Span>& calls,
                                     const std::vector<OpSpan>& spans) {
  std::vector<Sighting> sightings;
  for (std::size_t call = 0; call < calls.size(); ++call) {
    if (calls[call].length_us() < kNoticeableWaitUs) continue;
    const OpSpan* kernel = last_kernel_before(plan, call, calls[call].end_us, spans);
    if (kernel == nullptr) continue;
    const double wait_us = split_call(calls[call], {{"", kernel->span, false}}).wait_us;
    const auto finding = finding_for_wait(plan, call, kernel->op);
    if (!finding || wait_us < kNoticeableWaitUs) continue;
    sightings.push_back({Symptom::Wait, finding,
                         strf("{} blocked for {}, of which {} was waiting for {}.",
                              capitalised(step_phrase(*plan.ops[call].step, *plan.variant)),
                              format_duration(calls[call].length_us()), format_duration(wait_us),
                              step_phrase(*plan.ops[kernel->op].step, *plan.variant))});
  }
  return sightings;
}

}  // namespace jx
