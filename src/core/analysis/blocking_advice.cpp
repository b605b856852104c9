#include "core/analysis/blocking_advice.hpp"

#include <cmath>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace jx {
namespace {

constexpr double kShortestMisleadingWaitUs = 1000;
constexpr double kSmallestNamedShare = 0.05;
constexpr std::size_t kMostNamed = 3;

}  // namespace

std::string shares_of_wait(const Split& split) {
  std::vector<std::string> parts;
  for (const WaitedFor& item : split.waited_for) {
    const double share = std::min(1.0, item.us / split.wait_us);
    if (parts.size() == kMostNamed || (share < kSmallestNamedShare && !parts.empty())) break;
    parts.push_back(split.names_lines ? strf("{} at most {}%", item.name,
                                             static_cast<int>(std::ceil(100 * share)))
                                      : strf("{} {}%", item.name, static_cast<int>(100 * share)));
  }
  return parts.empty() ? "" : " (" + join(parts, ", ") + ")";
}

bool is_mostly_wait(const BlockingCall& call) {
  return call.split.wait_us >= kShortestMisleadingWaitUs &&
         call.split.wait_us > call.split.ceiling_us();
}

Finding explain_blocking_call(const BlockingCall& call, Framework framework) {
  const std::string ceiling =
      call.copies ? strf("A faster copy can take at most {} off that call.",
                         format_duration(call.split.ceiling_us()))
                  : "This memory's cost is in the kernel and the CPU's read, and not in a copy.";
  return word_finding(
      {is_mostly_wait(call) ? FindingId::WaitBilledToCopy : FindingId::CallSplit, "", framework},
      fact("billed", format_duration(call.call_us)), fact("call", call.description),
      fact("wait", format_duration(call.split.wait_us)), fact("ceiling", ceiling),
      fact("shares", call.split.wait_us > 0 ? shares_of_wait(call.split) : ""));
}

}  // namespace jx
