#include "commands/live/turns.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "base/stats/summary.hpp"

namespace jx {
namespace {

/// Waking a process, and the GPU's change of context, are over by then.
constexpr double kSwitchUs = 1000;

/// A machine's speed hardly drifts in twice this time.
constexpr double kShortestTurnUs = 10e3;

constexpr int kTrialFrames = 10;
constexpr int kTrialTurns = 3;
constexpr int kLongestLeadIn = 6;

using TrialTurns = std::vector<std::vector<double>>;

double usual_us_at(const TrialTurns& turns, int place) {
  return median(gather(turns, [&](const auto& us) { return us[static_cast<std::size_t>(place)]; }));
}

double settled_us(const TrialTurns& turns) {
  std::vector<double> all_us;
  for (const auto& us : turns) all_us.insert(all_us.end(), us.begin() + kLongestLeadIn, us.end());
  return median(all_us);
}

/// A program with several frames in flight finds them all done after a hold, and delays its rival
/// with them.
int frames_to_settle(const TrialTurns& turns) {
  constexpr double kSettled = 0.25;
  int frames = kLongestLeadIn;
  while (frames > 1 && std::abs(usual_us_at(turns, frames - 1) / settled_us(turns) - 1) < kSettled)
    --frames;
  return frames;
}

int frames_in(double us, double frame_us) {
  constexpr double kMostFrames = 1000;
  return static_cast<int>(std::ceil(std::min(us / frame_us, kMostFrames)));
}

}  // namespace

TurnShape find_turn_shape(const Entrant& base, const Entrant& now, double most_us) {
  const std::array<const Entrant*, 2> entrants = {&base, &now};
  TurnShape shape;
  for (const Entrant* entrant : entrants) {
    const std::vector<double> us = entrant->take_turn(2);
    if (us.empty()) return shape;
    shape.frame_us = std::max(shape.frame_us, us.back());
  }
  if (2 * kTrialTurns * kTrialFrames * shape.frame_us > most_us) return shape;
  std::array<TrialTurns, 2> trials;
  for (std::size_t turn = 0; turn < trials.size() * kTrialTurns; ++turn) {
    trials[turn % 2].push_back(entrants[turn % 2]->take_turn(kTrialFrames));
    if (trials[turn % 2].back().empty()) return shape;
  }
  shape.frame_us = std::max(settled_us(trials[0]), settled_us(trials[1]));
  shape.lead_in = std::max({frames_to_settle(trials[0]), frames_to_settle(trials[1]),
                            frames_in(kSwitchUs, shape.frame_us)});
  shape.fewest_timed =
      std::max({shape.fewest_timed, 4 * shape.lead_in, frames_in(kShortestTurnUs, shape.frame_us)});
  return shape;
}

double TimedTurns::uncertainty() const {
  const double total_us = std::accumulate(new_us.begin(), new_us.end(), 0.0);
  const double ratio = mean(new_us) / mean(base_us);
  std::vector<double> excess_us(round_ends.size());
  std::size_t round = 0;
  for (std::size_t i = 0; i < new_us.size(); ++i) {
    if (i == round_ends[round]) ++round;
    excess_us[round] += new_us[i] - ratio * base_us[i];
  }
  return standard_deviation(excess_us) * std::sqrt(excess_us.size()) / total_us;
}

TimedTurns time_in_turns(const Entrant& base, const Entrant& now, const TurnShape& shape,
                         Random& random, const std::function<bool(int frames)>& goes_on) {
  TimedTurns timed;
  for (int so_far = 0; timed.round_ends.size() < kFewestRounds || goes_on(so_far);) {
    const int frames = shape.lead_in + random.between(shape.fewest_timed, 2 * shape.fewest_timed);
    const bool is_base_first = random.between(0, 1) == 0;
    std::vector<double> base_us;
    if (is_base_first) base_us = base.take_turn(frames);
    const std::vector<double> new_us = now.take_turn(frames);
    if (!is_base_first) base_us = base.take_turn(frames);
    if (base_us.empty() || new_us.empty()) break;
    timed.base_us.insert(timed.base_us.end(), base_us.begin() + shape.lead_in, base_us.end());
    timed.new_us.insert(timed.new_us.end(), new_us.begin() + shape.lead_in, new_us.end());
    timed.round_ends.push_back(timed.new_us.size());
    so_far += frames;
  }
  return timed;
}

}  // namespace jx
