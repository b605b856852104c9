#include "base/stats/change.hpp"

#include <gtest/gtest.h>

#include <cmath>

#include "base/stats/student.hpp"

namespace jx {
namespace {

TEST(StudentTail, AgreesWithTheClosedFormsFarOut) {
  for (const double t : {-30.0, -1.0, 0.0, 0.3, 2.0, 1000.0}) {
    EXPECT_NEAR(student_tail(t, 1) / (0.5 - std::atan(t) / M_PI), 1, 1e-8);
    EXPECT_NEAR(student_tail(t, 2) / (0.5 - t / (2 * std::sqrt(2 + t * t))), 1, 1e-8);
  }
  EXPECT_NEAR(student_tail(3, 1e5), std::erfc(3 / std::sqrt(2)) / 2, 1e-6);
}

TEST(Change, IsWelchsIntervalOnLogarithms) {
  // One side has no noise, which leaves the other's two degrees of freedom.
  const Change change({1, 1, 1}, {std::exp(0.1), std::exp(0.2), std::exp(0.3)});
  EXPECT_NEAR(change.estimate(), 0.2, 1e-12);
  EXPECT_NEAR(change.high() - 0.2, 1.885618 * 0.1 / std::sqrt(3), 1e-6);
  EXPECT_NEAR(change.chance_above(change.low()), 0.1, 1e-6);
  EXPECT_FALSE(Change({1}, {1, 2}).has_noise());
}

}  // namespace
}  // namespace jx
