#pragma once

#include <algorithm>
#include <chrono>

namespace jx {

/// The time that may go on telling a possible hazard from a certain one: a first allowance, and
/// then a small share of the run. A short program is examined in full, and a loop is sampled.
class TimeBudget {
 public:
  using Clock = std::chrono::steady_clock;

  static constexpr std::chrono::milliseconds kAllowance{1000};
  static constexpr int kOneIn = 33;

  explicit TimeBudget(Clock::duration allowance = kAllowance)
      : most_(allowance), left_(allowance) {}

  bool is_spent() {
    const Clock::time_point now = Clock::now();
    left_ = std::min(most_, left_ + (now - topped_up_) / kOneIn);
    topped_up_ = now;
    return left_ <= Clock::duration::zero();
  }

  void charge_since(Clock::time_point start) { left_ -= Clock::now() - start; }

 private:
  Clock::duration most_;
  Clock::duration left_;
  Clock::time_point topped_up_ = Clock::now();
};

}  // namespace jx
