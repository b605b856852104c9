#include "commands/live/trial.hpp"

#include <algorithm>
#include <cmath>

#include "base/stats/summary.hpp"
#include "output/comparison/timing.hpp"

namespace jx {
namespace {

/// A mean must take in the rare slow frames. A median is clear far sooner.
constexpr int kFramesForMean = 300;
constexpr double kTimeForMeanUs = 300e3;
constexpr double kShareForMedian = 0.2;

/// A pair's turns get this share of the time limit at most, and at least the next if it is started.
constexpr double kMostShareOfLimit = 0.125;
constexpr double kLeastShareOfLimit = 0.02;

/// On a board that runs each process in one of two modes, three pairs in a row have a slow new
/// process and a fast base one time in 64.
constexpr int kPairsToSeeModes = 4;

double figure_of(const std::vector<double>& us, Statistic statistic) {
  if (statistic == Statistic::Mean) return mean(us);
  return percentile(us, statistic == Statistic::P99 ? 0.99 : 0.5);
}

/// Slow frames call for longer pairs, unless those so far already agree well away from the limit.
double growth_of_effort(const TimedTurns& timed, const PairedChange& change, double limit) {
  constexpr double kClearInNoises = 4;
  constexpr double kMostGrowth = 2.5;
  if (change.pairs() > 1 && std::abs(change.estimate() - limit) > kClearInNoises * change.noise())
    return 1;
  const double excess = timed.uncertainty() / std::max(limit / 2, 1e-3);
  return std::clamp(excess * excess, 1.0, kMostGrowth);
}

std::optional<std::size_t> place_of(const std::vector<std::string>& ids, const std::string& id) {
  const auto found = std::find(ids.begin(), ids.end(), id);
  if (found == ids.end()) return std::nullopt;
  return static_cast<std::size_t>(found - ids.begin());
}

}  // namespace

int Trial::count(Verdict verdict) const {
  return static_cast<int>(std::count_if(matches_.begin(), matches_.end(), [&](const Match& match) {
    return match.row.verdict == verdict;
  }));
}

bool Trial::wants_pair() const {
  if (pairs_ == 0) return true;
  if (pairs_ == kMostPairs || count(Verdict::Inconclusive) == 0 || count(Verdict::Slower) > 0)
    return false;
  const double elapsed_us = rules_.elapsed_us();
  const double restart_us = (elapsed_us - began_us_ - in_turns_us_) / pairs_;
  return elapsed_us + 1.25 * restart_us + kLeastShareOfLimit * rules_.limit_us < rules_.limit_us;
}

/// Time is kept for the pairs without which nothing can fail, and for stopping the last.
double Trial::time_for_turns_us() const {
  const double elapsed_us = rules_.elapsed_us();
  const double restart_us = (elapsed_us - began_us_ - in_turns_us_) / (pairs_ + 1);
  const int later_pairs = std::max(0, kPairsToSeeModes - pairs_ - 1);
  const double spare_us = rules_.limit_us - elapsed_us - (later_pairs + 0.5) * restart_us;
  return std::clamp(spare_us / (later_pairs + 1), kLeastShareOfLimit / 2 * rules_.limit_us,
                    kMostShareOfLimit * rules_.limit_us);
}

/// Two commands with no row in common mean to set one way against another.
void Trial::match_rows(const std::vector<std::string>& base, const std::vector<std::string>& now) {
  const bool shares_row = std::any_of(now.begin(), now.end(),
                                      [&](const std::string& id) { return place_of(base, id); });
  for (std::size_t i = 0; i < now.size(); ++i) {
    const auto rival = shares_row ? place_of(base, now[i]) : base.size() == 1 ? 0 : i;
    Match& match = matches_.emplace_back(Match{{now[i], Verdict::Added}});
    if (!rival || *rival >= base.size()) continue;
    match.row.verdict = Verdict::Inconclusive;
    match.base_id = base[*rival];
    if (!shares_row) match.row.base_id = match.base_id;
    ++timed_rows_;
  }
  for (const std::string& id : base) {
    if (shares_row && !place_of(now, id))
      matches_.push_back({{id, Verdict::Vanished, "the new command does not measure it"}});
  }
}

bool Trial::add_pair(Contender& base, Contender& now, Statistic statistic) {
  if (matches_.empty()) match_rows(base.rows(), now.rows());
  const double start_us = rules_.elapsed_us();
  const double most_us = time_for_turns_us() / count(Verdict::Inconclusive);
  bool has_counted = false;
  for (Match& match : matches_) {
    const auto base_row = place_of(base.rows(), match.base_id);
    const auto new_row = place_of(now.rows(), match.row.id);
    if (match.row.verdict != Verdict::Inconclusive || !base_row || !new_row) continue;
    if (!time_match(match, {base, *base_row}, {now, *new_row}, statistic, most_us)) break;
    judge(match);
    has_counted = true;
  }
  in_turns_us_ += rules_.elapsed_us() - start_us;
  pairs_ += has_counted ? 1 : 0;
  return has_counted;
}

/// A pair's length is settled before it begins. One that stopped as soon as it looked steady would
/// stop before its slow frames.
bool Trial::time_match(Match& match, const Entrant& base, const Entrant& now, Statistic statistic,
                       double most_us) {
  if (!match.shape) match.shape = find_turn_shape(base, now, most_us);
  const double least =
      std::max<double>(kFramesForMean, kTimeForMeanUs / std::max(match.shape->frame_us, 1.0)) *
      (statistic == Statistic::Median ? kShareForMedian : 1);
  // Pairs of one length would all cut a periodic slow frame's period in the same place.
  const double unit = least * random_.uniform(1, 1.5);
  const double wanted = unit * match.effort;
  const double end_us = rules_.elapsed_us() + most_us;
  const TimedTurns timed = time_in_turns(base, now, *match.shape, random_, [&](int frames) {
    return frames < wanted && rules_.elapsed_us() < end_us;
  });
  if (timed.round_ends.size() < kFewestRounds) return false;
  match.change.add(figure_of(timed.base_us, statistic), figure_of(timed.new_us, statistic),
                   static_cast<double>(timed.new_us.size()) / unit);
  frames_ += timed.new_us.size();
  if (statistic != Statistic::Median)
    match.effort *= growth_of_effort(timed, match.change, log_of(rules_.threshold_percent));
  return true;
}

void Trial::judge(Match& match) const {
  const PairedChange& change = match.change;
  CompareRow& row = match.row;
  row.base_us = change.base();
  row.new_us = change.now();
  row.change_percent = Signed{percent_of(change.estimate())};
  row.runs_needed = kPairsToSeeModes;
  if (change.pairs() < kFewestPairs) return;
  row.low_percent = Signed{percent_of(change.low())};
  row.high_percent = Signed{percent_of(change.high())};
  row.noise_percent = percent_of(change.noise());
  row.threshold_percent =
      std::max(rules_.threshold_percent, 100 * Timing().least_us / change.base());
  const double limit = log_of(*row.threshold_percent);
  if (change.is_surely_above(limit, timed_rows_) &&
      (change.pairs() >= kPairsToSeeModes || change.estimate() > log_of(kWidestModesPercent))) {
    row.verdict = Verdict::Slower;
  } else if (change.high() < limit) {
    row.verdict = change.high() < 0 && change.estimate() < -limit ? Verdict::Faster : Verdict::Same;
  }
  row.runs_needed.reset();
  if (row.verdict == Verdict::Inconclusive)
    row.runs_needed = change.pairs_to_decide(limit, timed_rows_);
}

void Trial::take_last_look() {
  for (Match& match : matches_) {
    if (match.row.verdict != Verdict::Inconclusive || match.change.pairs() == 0) continue;
    match.change.make_last_look();
    judge(match);
  }
}

std::vector<CompareRow> Trial::rows() const {
  std::vector<CompareRow> all;
  all.reserve(matches_.size());
  for (const Match& match : matches_) all.push_back(match.row);
  return all;
}

}  // namespace jx
