#include "commands/bench/run.hpp"

#include <algorithm>
#include <cmath>

#include "base/stats/summary.hpp"
#include "commands/bench/calibrate.hpp"
#include "support/expect.hpp"
#include "support/fake_pipeline.hpp"

namespace jx {
namespace {

using Fault = FakePipeline::Fault;

TEST(Run, TheRankingHasManyFramesAndNoInference) {
  FakePipeline pipeline;
  const RouteSamples samples = pipeline.run(FakePipeline::config({"pinned"})).routes[0];
  EXPECT_GT(samples.consumed_us.size(), 500U);
  EXPECT_EQ(percentile(samples.consumed_us, 1), 80);
  EXPECT_LT(samples.frames.size(), 20U);
}

TEST(Run, DriftHitsEveryStrategyAlikeAndOnlyOneIsAllocated) {
  FakePipeline pipeline;
  pipeline.slowdown_per_second = 5;
  const RunResult run = pipeline.run(FakePipeline::config({"pinned", "mapped", "managed"}));
  const auto& first = run.routes.front().consumed_us;
  EXPECT_GT(first.back() / first.front(), 2);
  EXPECT_NEAR(mean(run.routes.back().consumed_us) / mean(first), 1, 0.02);
  EXPECT_EQ(pipeline.most_runners_open, 1);
}

TEST(Run, AStrategyThatSlowsTheProcessComesAfterEveryOther) {
  FakePipeline pipeline;
  pipeline.run(FakePipeline::config({"managed-attach", "pinned", "mapped"}));
  const auto is_other = [](const std::string& name) { return name != "managed-attach"; };
  EXPECT_TRUE(std::is_partitioned(pipeline.turns.begin(), pipeline.turns.end(), is_other));
  EXPECT_EQ(pipeline.turns.back(), "managed-attach");
}

TEST(Run, ASlowBoardIsBoundedByTimeToo) {
  FakePipeline pipeline;
  const BenchConfig config = FakePipeline::config(strategy_names());
  for (const std::string& name : config.strategies) pipeline.behaviours[name].transfer_us = 8000;
  const RunResult run = pipeline.run(config);
  EXPECT_LT(FakePipeline::now_us(), 1.5 * config.run_us);
  for (const RouteSamples& samples : run.routes) {
    EXPECT_GE(samples.consumed_us.size(), 6U);
    EXPECT_GE(samples.frames.size(), 1U);
  }
}

TEST(Run, PacedFramesKeepTheBeatAndTheSleepIsNotTimed) {
  FakePipeline pipeline;
  BenchConfig config = FakePipeline::config({"pinned"});
  config.fps = 50;
  const RouteSamples samples = pipeline.run(config).routes[0];
  EXPECT_EQ(percentile(samples.consumed_us, 1), 80);
  EXPECT_EQ(pipeline.frame_starts_us.at(3), 20e3);
  EXPECT_EQ(pipeline.frame_starts_us.at(4), 40e3);
}

TEST(Run, EachKindOfBadMaskIsNamedAndTheOthersGoOn) {
  const std::vector<std::pair<Fault, std::string>> cases = {
      {Fault::Stale, "stale"}, {Fault::Torn, "torn"}, {Fault::Corrupt, "1 of 512 pixels"}};
  for (const auto& expected : cases) {
    FakePipeline pipeline;
    pipeline.behaviours["mapped"].fault = expected.first;
    const RunResult run = pipeline.run(FakePipeline::config({"mapped", "pinned"}));
    EXPECT_EQ(run.routes[0].status, RowStatus::WrongMask);
    EXPECT_EQ(run.routes[0].masks_verified, 4U);
    EXPECT_TRUE(contains(run.routes[0].reason.value(), expected.second));
    EXPECT_EQ(run.routes[1].status, RowStatus::Ok);
  }
}

TEST(Run, FramesInFlightHideTheTransferAndWaitBehindEachOther) {
  for (const int places : {2, 3, kMaxInFlight}) {
    FakePipeline pipeline;
    pipeline.behaviours["pinned"].transfer_us = 10e3;
    pipeline.behaviours["mapped"].fault = Fault::StaleInFlight;
    BenchConfig config = FakePipeline::config({"pinned", "mapped"});
    config.in_flight = places;
    config.graph = places == 3;
    const RunResult run = pipeline.run(config);
    EXPECT_EQ(median(run.routes[0].in_flight_period_us), 40e3);
    EXPECT_EQ(percentile(run.routes[0].in_flight_latency_us, 0), places * 40e3);
    EXPECT_EQ(percentile(run.routes[0].in_flight_latency_us, 1), places * 40e3);
    EXPECT_EQ(pipeline.most_runners_open, places);
    EXPECT_TRUE(contains(run.routes[1].reason.value(), "stale"));
  }
}

TEST(Run, AWrongKernelFailsBeforeAnythingIsTimed) {
  FakePipeline pipeline;
  pipeline.kernel_is_wrong = true;
  EXPECT_TRUE(fails(Exit::Against, "CPU reference in 1 of 512",
                    [&] { pipeline.run(FakePipeline::config({"pinned"})); }));
  EXPECT_TRUE(pipeline.turns.empty());
}

TEST(Run, AnInterruptKeepsWhatWasMeasured) {
  FakePipeline pipeline;
  RunHooks hooks = FakePipeline::hooks();
  hooks.interrupted = [] { return FakePipeline::now_us() > 1000; };
  const RunResult run = pipeline.run(FakePipeline::config({"pinned"}), hooks);
  EXPECT_FALSE(run.complete);
  EXPECT_EQ(run.routes[0].consumed_us.size(), 10U);
}

TEST(Calibration, HitsTheTimeOnAnyGpuWithFewAndShortLaunches) {
  for (const double us_per_weight : {0.01, 0.1, 3.0}) {
    for (const double target_us : {5e3, 40e3, 300e3}) {
      const CalibratedNetwork network = calibrate(target_us, [&](NetworkSize size) {
        const double layer_us = 5 + us_per_weight * size.channels * size.channels;
        EXPECT_LT(layer_us, target_us / 10);
        return 100 + size.layers * layer_us;
      });
      EXPECT_NEAR(network.measured_us / target_us, 1, 0.03) << us_per_weight << " " << target_us;
      EXPECT_LE(network.size.layers + kLaunchesBesideLayers, 100);
    }
  }
}

TEST(Calibration, FollowsAGpuThatSpeedsUpAsItWarms) {
  int trials = 0;
  const auto warm_us = [](NetworkSize size) {
    return 0.1 * size.layers * size.channels * size.channels;
  };
  const CalibratedNetwork network = calibrate(
      40e3, [&](NetworkSize size) { return warm_us(size) * std::max(1.0, 4 - 0.5 * trials++); });
  EXPECT_NEAR(warm_us(network.size) / 40e3, 1, 0.03);
}

TEST(Calibration, ATimeTooShortGivesTheSmallestNetwork) {
  EXPECT_EQ(calibrate(10, [](NetworkSize size) { return 500.0 + size.layers; }).size.layers, 0);
}

}  // namespace
}  // namespace jx
