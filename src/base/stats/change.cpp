#include "base/stats/change.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "base/stats/student.hpp"
#include "base/stats/summary.hpp"

namespace jx {
namespace {

/// This floor is far below any clock, and keeps runs that agree exactly from dividing by zero.
constexpr double kLeastNoise = 1e-9;

struct Side {
  explicit Side(const std::vector<double>& values) : runs(static_cast<double>(values.size())) {
    const std::vector<double> logs = gather(values, [](double value) { return std::log(value); });
    centre = mean(logs);
    variance = std::pow(std::max(standard_deviation(logs), kLeastNoise), 2);
  }

  double runs;
  double centre = 0;
  double variance = 0;
};

}  // namespace

Change::Change(const std::vector<double>& base, const std::vector<double>& now) {
  const Side a(base);
  const Side b(now);
  base_mean_ = a.centre;
  now_mean_ = b.centre;
  if (base.size() < 2 || now.size() < 2) return;
  const double of_a = a.variance / a.runs;
  const double of_b = b.variance / b.runs;
  noise_ = std::sqrt((a.variance + b.variance) / 2);
  standard_error_ = std::sqrt(of_a + of_b);
  degrees_of_freedom_ =
      std::pow(of_a + of_b, 2) / (of_a * of_a / (a.runs - 1) + of_b * of_b / (b.runs - 1));
  half_width_ =
      student_quantile((1 + kIntervalConfidence) / 2, degrees_of_freedom_) * standard_error_;
}

double Change::base() const {
  return std::exp(base_mean_);
}

double Change::now() const {
  return std::exp(now_mean_);
}

double Change::chance_above(double limit) const {
  return student_tail((estimate() - limit) / standard_error_, degrees_of_freedom_);
}

double power_of_test(double distance, double noise, double alpha, int runs) {
  const double degrees_of_freedom = 2.0 * (runs - 1);
  const double shift = distance / (std::max(noise, kLeastNoise) * std::sqrt(2.0 / runs));
  // Hundreds of rows ask for the same few critical values.
  thread_local std::map<std::pair<double, int>, double> critical_values;
  double& critical = critical_values[{alpha, runs}];
  if (critical == 0) critical = student_quantile(1 - alpha, degrees_of_freedom);
  // A shifted t stands in for the non-central one, which it follows closely.
  return student_tail(critical - shift, degrees_of_freedom);
}

}  // namespace jx
