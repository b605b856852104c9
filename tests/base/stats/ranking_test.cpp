#include "base/stats/ranking.hpp"

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "base/stats/student.hpp"
#include "base/stats/summary.hpp"

namespace jx {
namespace {

/// Each process is off by up to `between`, and each of its frames by a further 0.2%.
RunSamples timings(Random& random, double centre, double between, std::size_t runs = 7) {
  RunSamples samples(runs, std::vector<double>(30));
  for (auto& run : samples) {
    const double level = centre * (1 + random.uniform(-between, between));
    for (double& sample : run) sample = level * random.uniform(0.998, 1.002);
  }
  return samples;
}

TEST(Summary, KnownValues) {
  EXPECT_DOUBLE_EQ(median({4, 1, 3, 2}), 2.5);
  EXPECT_DOUBLE_EQ(percentile({0, 100}, 0.99), 99);
  EXPECT_DOUBLE_EQ(percentile({7}, 0.99), 7);
  EXPECT_DOUBLE_EQ(standard_deviation({1, 3, 5}), 2);
}

TEST(Student, MatchesTheTables) {
  EXPECT_NEAR(student_quantile(0.975, 1), 12.706, 1e-3);
  EXPECT_NEAR(student_quantile(0.975, 6), 2.447, 1e-3);
  EXPECT_NEAR(student_quantile(0.995, 12), 3.055, 1e-3);
  EXPECT_NEAR(student_quantile(0.975, 1000), 1.962, 1e-3);
}

TEST(Ranking, TiesShareAPlace) {
  Random random(1);
  EXPECT_EQ(rank_with_ties({timings(random, 300, 0.01), timings(random, 100.5, 0.01),
                            timings(random, 100, 0.01), timings(random, 150, 0.01)}),
            (std::vector<int>{4, 1, 1, 3}));
}

TEST(Ranking, NoiseBetweenProcessesIsATieHoweverSteadyTheFrames) {
  Random random(2);
  int false_wins = 0;
  int true_wins = 0;
  for (int trial = 0; trial < 200; ++trial) {
    const RunSamples base = timings(random, 100, 0.1);
    false_wins += clearly_slower(timings(random, 100, 0.1), base) ? 1 : 0;
    true_wins += clearly_slower(timings(random, 130, 0.1), base) ? 1 : 0;
  }
  EXPECT_LE(false_wins, 10);
  EXPECT_GE(true_wins, 195);
}

TEST(Ranking, DriftThatHitsBothAlikeHidesNothing) {
  EXPECT_TRUE(clearly_slower({{110}, {221}, {329}}, {{100}, {200}, {300}}));
}

TEST(Ranking, OneRunCanDecideAndOneSampleCannot) {
  Random random(3);
  EXPECT_TRUE(clearly_slower(timings(random, 120, 0, 1), timings(random, 100, 0, 1)));
  EXPECT_FALSE(clearly_slower({{120}}, {{100}}));
}

}  // namespace
}  // namespace jx
