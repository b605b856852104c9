#include "stats/student.hpp"

#include <cmath>

namespace jx {
namespace {

/// With t = sqrt(df) tan(angle), the density is proportional to cos(angle)^(df - 1) on a bounded
/// range, where Simpson's rule converges quickly.
double mass_up_to(double angle, double degrees_of_freedom) {
  constexpr int kSteps = 256;
  double sum = 0;
  for (int i = 0; i <= kSteps; ++i) {
    const double weight = i == 0 || i == kSteps ? 1 : i % 2 == 1 ? 4 : 2;
    sum += weight * std::pow(std::cos(angle * i / kSteps), degrees_of_freedom - 1);
  }
  return sum * angle / (3 * kSteps);
}

}  // namespace

double student_quantile(double probability, double degrees_of_freedom) {
  const double whole = std::sqrt(M_PI) * std::exp(std::lgamma(degrees_of_freedom / 2) -
                                                  std::lgamma((degrees_of_freedom + 1) / 2));
  const double wanted = (probability - 0.5) * whole;
  double low = 0;
  double high = M_PI / 2;
  for (int i = 0; i < 40; ++i) {
    const double middle = (low + high) / 2;
    (mass_up_to(middle, degrees_of_freedom) < wanted ? low : high) = middle;
  }
  return std::sqrt(degrees_of_freedom) * std::tan(low);
}

}  // namespace jx
