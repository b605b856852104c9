#include "base/stats/paired_change.hpp"

#include <algorithm>
#include <cmath>

#include "base/stats/change.hpp"
#include "base/stats/student.hpp"
#include "base/stats/summary.hpp"

namespace jx {
namespace {

/// Over the looks from kFewestPairs to kMostPairs, these one-sided levels add up to just under 10%
/// and 5%. They have no closed form, so a test checks them by simulation.
constexpr double kLevelOfBound = 0.0145;
constexpr double kLevelOfAbove = 0.0062;
constexpr double kFalseAbove = 0.05;

double critical_t(double level, int pairs) {
  return student_quantile(1 - level, pairs - 1);
}

}  // namespace

void PairedChange::add(double base, double now, double weight) {
  pairs_.push_back({std::log(base), std::log(now / base), weight});
}

template <class Figure>
double PairedChange::weighted_mean(Figure figure) const {
  return mean(gather(pairs_, [&](const Pair& pair) { return pair.weight * figure(pair); })) /
         mean(gather(pairs_, [](const Pair& pair) { return pair.weight; }));
}

double PairedChange::base() const {
  return std::exp(weighted_mean([](const Pair& pair) { return pair.base; }));
}

double PairedChange::now() const {
  return base() * std::exp(estimate());
}

double PairedChange::estimate() const {
  return weighted_mean([](const Pair& pair) { return pair.change; });
}

double PairedChange::noise() const {
  const double centre = estimate();
  const double square =
      weighted_mean([&](const Pair& pair) { return std::pow(pair.change - centre, 2); });
  return std::sqrt(square * pairs() / (pairs() - 1) / 2);
}

double PairedChange::standard_error(int with_pairs) const {
  return std::max(noise(), 1e-9) * std::sqrt(2.0 / with_pairs);
}

double PairedChange::level_now(double usual, double in_all) const {
  return is_last_look_ ? std::max(usual, in_all - (pairs() - kFewestPairs) * usual) : usual;
}

double PairedChange::low() const {
  return 2 * estimate() - high();
}

double PairedChange::high() const {
  return estimate() + critical_t(level_now(kLevelOfBound, (1 - kIntervalConfidence) / 2), pairs()) *
                          standard_error(pairs());
}

bool PairedChange::is_surely_above(double limit, int rivals) const {
  return student_tail((estimate() - limit) / standard_error(pairs()), pairs() - 1) <
         level_now(kLevelOfAbove, kFalseAbove) / rivals;
}

std::optional<int> PairedChange::pairs_to_decide(double limit, int rivals) const {
  const double level = estimate() > limit ? kLevelOfAbove / rivals : kLevelOfBound;
  return fewest_runs(pairs() + 1, kMostPairs, [&](int more) {
    const double shift = std::abs(estimate() - limit) / standard_error(more);
    return student_tail(critical_t(level, more) - shift, more - 1) >= 0.8;
  });
}

}  // namespace jx
