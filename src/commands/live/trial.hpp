#pragma once

#include "base/stats/paired_change.hpp"
#include "commands/live/turns.hpp"
#include "output/report/compare_report.hpp"

namespace jx {

/// What stands for one process's frames.
enum class Statistic { Mean, Median, P99 };

struct TrialRules {
  double threshold_percent = 5;
  double limit_us = 90e6;
  std::uint64_t seed = 0;
  std::function<double()> elapsed_us;  ///< Since the command began.
};

/// Times fresh pairs of processes in turns, and judges each row as soon as they allow it.
class Trial {
 public:
  explicit Trial(TrialRules rules) : rules_(std::move(rules)), random_(rules_.seed) {}

  /// Whether it is undecided, and there is time for another pair.
  bool wants_pair() const;

  /// Blocks while the two take their turns. Returns false if one ended before any could count.
  bool add_pair(Contender& base, Contender& now, Statistic statistic);

  /// Judges the undecided rows once more, now that no pair will follow.
  void take_last_look();

  std::vector<CompareRow> rows() const;
  int pairs() const { return pairs_; }
  std::uint64_t frames() const { return frames_; }

 private:
  struct Match {
    CompareRow row;
    std::string base_id = {};
    std::optional<TurnShape> shape = {};
    double effort = 1;  ///< How many times the least length a pair's turns last.
    PairedChange change = {};
  };

  void match_rows(const std::vector<std::string>& base, const std::vector<std::string>& now);
  bool time_match(Match& match, const Entrant& base, const Entrant& now, Statistic statistic,
                  double most_us);
  void judge(Match& match) const;
  double time_for_turns_us() const;
  int count(Verdict verdict) const;

  TrialRules rules_;
  Random random_;
  std::vector<Match> matches_;
  int timed_rows_ = 0;
  int pairs_ = 0;
  std::uint64_t frames_ = 0;
  double began_us_ = rules_.elapsed_us();
  double in_turns_us_ = 0;
};

}  // namespace jx
