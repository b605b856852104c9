#pragma once

#include <optional>
#include <vector>

namespace jx {

/// The share of intervals that hold the true change. Each end is a one-sided 90% bound: at 90%
/// overall, one unchanged pair in twelve would be undecided at seven runs and 2% noise.
constexpr double kIntervalConfidence = 0.8;

/// How one figure differs between two sets of processes. Changes are logarithms of new over base,
/// so that noise is a share of the figure, and Welch's method allows each side its own noise.
class Change {
 public:
  /// Each side has at least one process, and one positive value for each.
  Change(const std::vector<double>& base, const std::vector<double>& now);

  /// Geometric means.
  double base() const;
  double now() const;
  double estimate() const { return now_mean_ - base_mean_; }

  /// Whether each side has two processes, as noise() and all the functions after it require.
  bool has_noise() const { return degrees_of_freedom_ > 0; }

  /// The standard deviation between processes, over both sides.
  double noise() const { return noise_; }
  double low() const { return estimate() - half_width_; }
  double high() const { return estimate() + half_width_; }

  /// The chance of an estimate this far above `limit`, were the true change at `limit`.
  double chance_above(double limit) const;

 private:
  double base_mean_ = 0;
  double now_mean_ = 0;
  double noise_ = 0;
  double standard_error_ = 0;
  double degrees_of_freedom_ = 0;
  double half_width_ = 0;
};

/// The chance that a one-sided test at level `alpha` tells a change from a limit `distance` away,
/// with `runs` processes on each side.
double power_of_test(double distance, double noise, double alpha, int runs);

/// The fewest runs in [low, high] for which `enough` holds, given that more never hurt.
template <class Enough>
std::optional<int> fewest_runs(int low, int high, Enough enough) {
  if (low > high || !enough(high)) return std::nullopt;
  while (low < high) {
    const int middle = (low + high) / 2;
    if (enough(middle)) {
      high = middle;
    } else {
      low = middle + 1;
    }
  }
  return low;
}

}  // namespace jx
