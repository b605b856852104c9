#include "commands/live/pacing.hpp"

#include <cmath>

namespace jx {

bool is_paced(Contender& program, const LoopSummary& loop,
              const std::function<void(double us)>& hold) {
  constexpr double kLeastSpareShare = 0.05;
  constexpr double kCatchUpUs = 300e3;
  constexpr int kTries = 10;
  constexpr int kMostMisses = 2;
  double asleep_us = 0;
  for (const LineCost& line : loop.lines) asleep_us += line.asleep_us;
  // A sleep that the GPU works through is a wait for it.
  const double spare_us = std::min(asleep_us, loop.frame_us() - loop.kernel_us);
  if (spare_us <= kLeastSpareShare * loop.frame_us()) return false;

  // The frames that came while it was held are used up first.
  program.take_turn(0, static_cast<int>(std::ceil(kCatchUpUs / spare_us)));
  int misses = 0;
  for (int i = 0; i < kTries && misses <= kMostMisses; ++i) {
    hold(spare_us / 2);
    const std::vector<double> us = program.take_turn(0, 3);
    if (us.empty()) return false;
    misses += us.front() > us.back() - spare_us / 4 ? 1 : 0;
  }
  return misses <= kMostMisses;
}

}  // namespace jx
