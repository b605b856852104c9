#include "output/report/condition_findings.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "core/platform/remedies.hpp"

namespace jx {
namespace {

/// A discrete GPU's boost wanders by a step or two of 15 MHz, and a Jetson's steps are larger.
constexpr double kSteadyClockShare = 0.95;
constexpr int kSteadyTemperatureCelsius = 10;

std::vector<std::string> moved_clocks(const Conditions& conditions) {
  std::vector<std::string> moved;
  const auto add = [&](const char* name, const std::optional<ClockRange>& range) {
    if (!range || range->low_mhz >= kSteadyClockShare * range->high_mhz) return;
    moved.push_back(
        strf("the {}'s from {:.0f} to {:.0f} MHz", name, range->low_mhz, range->high_mhz));
  };
  add("GPU", conditions.gpu);
  add("CPU", conditions.cpu);
  add("memory", conditions.memory);
  return moved;
}

}  // namespace

void add_condition_findings(const Machine& machine, std::vector<Finding>& findings) {
  if (!machine.conditions) return;
  const Conditions& conditions = *machine.conditions;
  const Board& board = machine.board;
  const auto warn = [&](const char* id, const std::string& message, const std::string& advice) {
    findings.push_back({id, Severity::Warning, Basis::Measured, message, advice});
  };
  const auto causes = conditions.throttled_by.value_or(std::vector<std::string>{});
  if (const std::vector<std::string> moved = moved_clocks(conditions); !moved.empty()) {
    // Locking cannot help a clock that heat is holding down.
    warn("clocks-moved",
         strf("Clocks moved during the run, so its timings mix speeds: {}.", join_prose(moved)),
         causes.empty() ? how_to_lock_clocks(board) : "");
  }
  const auto& heat = conditions.temperature;
  if (!causes.empty()) {
    warn("throttled",
         strf("The machine was throttled during the run, by {}{}.", join_prose(causes),
              heat ? strf(", at up to {} C", heat->high_celsius) : ""),
         how_to_cool(board));
  } else if (heat && heat->high_celsius - heat->low_celsius >= kSteadyTemperatureCelsius) {
    warn("temperature-moved",
         strf("The temperature moved between {} and {} C during the run.", heat->low_celsius,
              heat->high_celsius),
         "A longer one may be throttled. For figures that last, warm it up first and run again.");
  }
  if (conditions.over_current_events > 0U) {
    warn("over-current",
         strf("The board slowed itself {} during the run, because it drew too much current.",
              count_of(*conditions.over_current_events, "time")),
         kHowToAvoidOverCurrent);
  }
}

}  // namespace jx
