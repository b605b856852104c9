// Seeded simulations of the gate. Each prints its rates, which docs/compare.md quotes.

#include <gtest/gtest.h>

#include <cmath>
#include <iostream>

#include "base/format.hpp"
#include "base/random.hpp"
#include "base/stats/change.hpp"
#include "output/comparison/rows.hpp"
#include "support/made_reports.hpp"
#include "support/slow_build.hpp"

namespace jx {
namespace {

constexpr int kPairs = 1000;
constexpr int kRows = 8;
constexpr int kFramesOfRun = 100;

struct World {
  double noise = 0.02;
  int runs = BenchConfig().runs;
  double first_row_factor = 1;  ///< In the new report.
  double slow_mode_share = 0;
  bool rows_share_mode = false;
};

class Simulation {
 public:
  Simulation(const World& world, std::uint64_t seed) : world_(world), random_(seed) {
    // A floor and a long tail, with one frame in fifty up to ten times as slow.
    for (int i = 0; i < 20000; ++i) {
      const double outlier = random_.uniform(0, 1) < 0.02 ? random_.uniform(2, 10) : 1;
      frames_.push_back((0.9 + 0.1 * std::exp(0.6 * normal())) * outlier);
    }
  }

  CompareReport next_pair() {
    CompareReport out;
    const BenchReport base = report(1);
    compare_rows(base, report(world_.first_row_factor), out);
    decide_gate(out);
    return out;
  }

  /// The share of pairs that end in each exit code.
  std::map<Exit, double> exits(const char* name) {
    std::map<Exit, double> shares;
    for (int i = 0; i < kPairs; ++i) shares[exit_for(next_pair())] += 1.0 / kPairs;
    std::cout << strf("{}: exit 0 {:.1f}%, exit 1 {:.1f}%, exit 4 {:.1f}%\n", name,
                      100 * shares[Exit::Ok], 100 * shares[Exit::Against],
                      100 * shares[Exit::NoVerdict]);
    return shares;
  }

 private:
  double normal() {
    const double radius = std::sqrt(-2 * std::log(1 - random_.uniform(0, 1)));
    return radius * std::cos(random_.uniform(0, 2 * M_PI));
  }

  double mode() { return random_.uniform(0, 1) < world_.slow_mode_share ? 1.13 : 1; }

  BenchReport report(double first_row_factor) {
    BenchReport made = bench_of(std::vector<std::vector<double>>(kRows));
    for (int run = 0; run < world_.runs; ++run) {
      const double shared_mode = mode();
      double row_us = 100;
      for (BenchRow& row : made.results) {
        row_us *= 1.5;
        double level_us = row_us * std::exp(world_.noise * normal());
        level_us *= world_.rows_share_mode ? shared_mode : mode();
        if (&row == made.results.data()) level_us *= first_row_factor;
        std::vector<double>& samples = row.runs.emplace_back().samples_us;
        samples.resize(kFramesOfRun);
        for (double& us : samples) us = level_us * frames_[random_.next() % frames_.size()];
      }
    }
    return made;
  }

  World world_;
  Random random_;
  std::vector<double> frames_;
};

class GateSimulation : public testing::Test {
  void SetUp() override {
    if (is_slow_build()) GTEST_SKIP() << "the rates are the same in every build";
  }
};

TEST_F(GateSimulation, UnchangedPairsPass) {
  auto exits = Simulation({}, 1).exits("unchanged");
  EXPECT_LE(exits[Exit::Against], 0.01);
  EXPECT_GE(exits[Exit::Ok], 0.95);
}

TEST_F(GateSimulation, OneRowFifteenPercentSlowerFails) {
  World world;
  world.first_row_factor = 1.15;
  EXPECT_GE(Simulation(world, 2).exits("one row 15% slower")[Exit::Against], 0.95);
}

TEST_F(GateSimulation, TwoModesAreNoSlowdown) {
  World world;
  world.slow_mode_share = 0.5;
  world.noise = 0.002;
  auto exits = Simulation(world, 3).exits("two modes, row by row");
  EXPECT_LE(exits[Exit::Against], 0.05);
  EXPECT_GE(exits[Exit::NoVerdict], 0.9);
  world.rows_share_mode = true;
  exits = Simulation(world, 4).exits("two modes, process by process");
  EXPECT_LE(exits[Exit::Against], 0.05);
  EXPECT_GE(exits[Exit::NoVerdict], 0.8);
}

TEST_F(GateSimulation, IntervalsCoverTheTrueChange) {
  for (const double noise : {0.01, 0.02, 0.05}) {
    World world;
    world.noise = noise;
    world.first_row_factor = 1.15;
    Simulation simulation(world, static_cast<std::uint64_t>(1000 * noise));
    double covered = 0;
    double rows = 0;
    for (int i = 0; i < kPairs / 2; ++i) {
      // Named, since gcc 7 does not keep a temporary alive through a member of its base class.
      const CompareReport report = simulation.next_pair();
      for (const CompareRow& row : report.results) {
        const double truth = row.id == "row0" ? 15 : 0;
        covered += row.low_percent->value <= truth && truth <= row.high_percent->value ? 1 : 0;
        ++rows;
      }
    }
    std::cout << strf("{:g}% noise: {:.1f}% covered\n", 100 * noise, 100 * covered / rows);
    EXPECT_NEAR(covered / rows, kIntervalConfidence, 0.02);
  }
}

TEST_F(GateSimulation, TheRunsThatItAsksForAreEnough) {
  World world;
  world.noise = 0.04;
  Simulation noisy(world, 5);
  double asked = 0;
  double times = 0;
  for (int i = 0; i < 40; ++i) {
    const std::optional<int> runs = noisy.next_pair().runs_to_pass;
    asked += runs.value_or(0);
    times += runs ? 1 : 0;
  }
  ASSERT_GT(times, 10);
  world.runs = static_cast<int>(std::lround(asked / times));
  Simulation longer(world, 6);
  int passes = 0;
  for (int i = 0; i < 200; ++i) passes += longer.next_pair().gate == Gate::Pass ? 1 : 0;
  std::cout << strf("4% noise: asked for {} runs, and {} of 200 then pass\n", world.runs, passes);
  EXPECT_GE(passes, 182);
  EXPECT_LT(world.runs, 30);
}

}  // namespace
}  // namespace jx
