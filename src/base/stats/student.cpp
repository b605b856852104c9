#include "base/stats/student.hpp"

#include <cmath>

namespace jx {
namespace {

/// The regularised incomplete beta function, by its continued fraction and Lentz's method.
double incomplete_beta(double a, double b, double x) {
  if (x <= 0) return 0;
  if (x > (a + 1) / (a + b + 2)) return 1 - incomplete_beta(b, a, 1 - x);
  const auto nonzero = [](double value) { return std::abs(value) < 1e-300 ? 1e-300 : value; };
  double fraction = 1;
  double c = 1;
  double d = 0;
  for (int step = 1; step < 1000; ++step) {
    const double m = std::floor(step / 2.0);
    const double term = step % 2 == 0
                            ? m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m))
                            : -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1));
    d = 1 / nonzero(1 + term * d);
    c = nonzero(1 + term / c);
    fraction *= c * d;
    if (std::abs(c * d - 1) < 1e-12) break;
  }
  return std::exp(a * std::log(x) + b * std::log1p(-x) + std::lgamma(a + b) - std::lgamma(a) -
                  std::lgamma(b)) /
         (a * fraction);
}

}  // namespace

double student_tail(double t, double degrees_of_freedom) {
  const double both = incomplete_beta(degrees_of_freedom / 2, 0.5,
                                      degrees_of_freedom / (degrees_of_freedom + t * t));
  return t > 0 ? both / 2 : 1 - both / 2;
}

double student_quantile(double probability, double degrees_of_freedom) {
  // On the angle whose tangent is t, the search has a bounded range.
  double low = 0;
  double high = M_PI / 2;
  for (int i = 0; i < 36; ++i) {
    const double middle = (low + high) / 2;
    (student_tail(std::tan(middle), degrees_of_freedom) > 1 - probability ? low : high) = middle;
  }
  return std::tan(low);
}

}  // namespace jx
