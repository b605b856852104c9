#include "commands/live/hold_point.hpp"

#include <cmath>

#include "base/format.hpp"
#include "base/text.hpp"
#include "output/comparison/rows.hpp"
#include "output/comparison/timing.hpp"

namespace jx {

std::string HoldPoint::phrase() const {
  return calls == 1 ? line : strf("{} after {} calls", line, calls);
}

bool doubt_frames(const HoldPoint& base, const HoldPoint& now, CompareRow& frame) {
  if (base.calls == now.calls || code_of(base.text) != code_of(now.text) || !frame.change_percent)
    return false;
  const double by_frame = log_of(frame.change_percent->value);
  const double by_call = by_frame + std::log(static_cast<double>(base.calls) / now.calls);
  if (std::abs(by_call) > std::abs(by_frame) / 2) return false;
  frame.verdict = Verdict::Inconclusive;
  frame.runs_needed.reset();
  frame.note = strf(
      "a frame was taken to be {} at {}, and {} in the base, which may be all that differs. "
      "--frame-end can say where one ends",
      count_of(now.calls, "call"), now.line, base.calls);
  return true;
}

}  // namespace jx
