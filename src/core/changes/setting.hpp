#pragma once

#include "core/changes/measured_costs.hpp"
#include "core/changes/step.hpp"

namespace jx {

/// Which way all that is uncertain goes.
enum class Luck { Bad, Usual, Good };

/// What an edit goes by, besides the steps.
class Setting {
 public:
  /// `traced` is the loop as it ran. Without `costs`, each cost has a wide range.
  Setting(const Reels& traced, const MeasuredCosts& costs, bool timed_by_events, Luck luck);

  double pick(double bad, double usual, double good) const {
    return luck_ == Luck::Bad ? bad : luck_ == Luck::Usual ? usual : good;
  }

  /// Takes the tracer's overhead out, and decides how much of the unsure time was work.
  void untrace(ReelSteps& steps) const;

  /// A copy of this size, from the nearest that was measured.
  std::optional<CopyCost> copy_cost(Direction direction, std::uint64_t bytes) const;

  /// The thread's time to launch a graph.
  double graph_launch_us(double kernels) const;

  /// From the end of one of a graph's recorded kernels to the start of the next.
  double graph_gap_us() const;

  double launch_us() const { return launch_us_; }  ///< For an untraced launch of this program's.

  /// What the program's framework spends round one call.
  double framework_us() const { return framework_us_; }

 private:
  double overhead_us(const ReelStep& step) const;
  void untrace_work(ReelStep& step) const;

  const MeasuredCosts& costs_;
  bool timed_by_events_;
  Luck luck_;
  double coldness_ = 1;
  double launch_overhead_us_ = 0;
  double launch_us_ = 0;
  double framework_us_ = 0;
};

}  // namespace jx
