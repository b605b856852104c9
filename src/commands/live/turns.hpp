#pragma once

#include <functional>
#include <string>
#include <vector>

#include "base/random.hpp"

namespace jx {

/// One start of one of the two commands, which runs only in its turns.
class Contender {
 public:
  virtual ~Contender() = default;

  /// Its kinds of frame, in the order in which they must be timed.
  virtual std::vector<std::string> rows() const = 0;

  /// Blocks while it runs that many frames, and gives their times. It gives none if it has ended.
  virtual std::vector<double> take_turn(std::size_t row, int frames) = 0;
};

/// One row of one contender.
struct Entrant {
  Contender& contender;
  std::size_t row;

  std::vector<double> take_turn(int frames) const { return contender.take_turn(row, frames); }
};

/// How two entrants' turns are cut.
struct TurnShape {
  int lead_in = 1;  ///< The frames at a turn's start that pay for the switch, and are not timed.
  int fewest_timed = 3;  ///< A turn times between this many and twice as many.
  double frame_us = 0;   ///< Of the slower entrant, roughly.
};

/// Tries a few turns, for about `most_us` at most.
TurnShape find_turn_shape(const Entrant& base, const Entrant& now, double most_us);

/// The frames that were timed, equally many on each side.
struct TimedTurns {
  std::vector<double> base_us;
  std::vector<double> new_us;
  std::vector<std::size_t> round_ends;

  /// The standard error of the ratio of the two total times, as a share of it. It needs two rounds.
  double uncertainty() const;
};

/// Gives the two a turn each, in a random order and of a random length, while `goes_on` says so of
/// the frames that each has run. A slow frame thus has the same chance to be timed as any other,
/// whatever its period.
TimedTurns time_in_turns(const Entrant& base, const Entrant& now, const TurnShape& shape,
                         Random& random, const std::function<bool(int frames)>& goes_on);

/// With fewer rounds than this, a pair says nothing.
constexpr std::size_t kFewestRounds = 4;

}  // namespace jx
