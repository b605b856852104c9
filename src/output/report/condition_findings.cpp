#include "output/report/condition_findings.hpp"

#include "base/text.hpp"
#include "core/model/catalogue.hpp"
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
  const auto causes = conditions.throttled_by.value_or(std::vector<std::string>{});
  if (const std::vector<std::string> moved = moved_clocks(conditions); !moved.empty()) {
    // Locking cannot help a clock that heat is holding down.
    findings.push_back(
        word_finding({FindingId::ClocksMoved}, fact("clocks", join_prose(moved)),
                     fact("remedy", causes.empty() ? how_to_lock_clocks(board) : "")));
  }
  const auto& heat = conditions.temperature;
  if (!causes.empty()) {
    findings.push_back(
        word_finding({FindingId::Throttled}, fact("causes", join_prose(causes)),
                     fact("heat", heat ? strf(", at up to {} C", heat->high_celsius) : ""),
                     fact("remedy", how_to_cool(board))));
  } else if (heat && heat->high_celsius - heat->low_celsius >= kSteadyTemperatureCelsius) {
    findings.push_back(word_finding({FindingId::TemperatureMoved}, fact("low", heat->low_celsius),
                                    fact("high", heat->high_celsius)));
  }
  if (conditions.over_current_events > 0U) {
    findings.push_back(word_finding(
        {FindingId::OverCurrent}, fact("times", count_of(*conditions.over_current_events, "time")),
        fact("remedy", kHowToAvoidOverCurrent)));
  }
}

void add_setting_findings(const Board& board, std::vector<Finding>& findings) {
  if (board.power_mode && board.faster_power_mode) {
    const auto name = [](const PowerMode& mode) {
      return mode.name.value_or(std::to_string(mode.id));
    };
    findings.push_back(word_finding({FindingId::LowPowerMode},
                                    fact("mode", name(*board.power_mode)),
                                    fact("fastest", name(*board.faster_power_mode)),
                                    fact("number", board.faster_power_mode->id)));
  }
  const auto says_so = [](const Finding& finding) { return finding.id == "clocks-moved"; };
  if (!board.clocks_locked.value_or(true) &&
      std::none_of(findings.begin(), findings.end(), says_so))
    findings.push_back(
        word_finding({FindingId::ClocksUnlocked}, fact("remedy", how_to_lock_clocks(board))));
}

bool changes_every_figure(const Finding& finding) {
  return finding.id == "power-mode" || finding.id == "clocks-not-locked" ||
         finding.id == "clocks-moved" || finding.id == "throttled";
}

}  // namespace jx
