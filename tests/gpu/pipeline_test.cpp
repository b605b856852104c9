#include <gtest/gtest.h>

#include <set>

#include "gpu/cuda_pipeline.hpp"
#include "measure/run.hpp"
#include "strategies/shapes.hpp"
#include "support/expect.hpp"
#include "workload/scene.hpp"

namespace jx {
namespace {

/// The pinned strategy, with the forum's commonest bug.
class ForgetsToSync : public Copied {
 public:
  using Copied::Copied;
  void wait(cudaStream_t /*stream*/) override {}
};

class PipelineWithABug : public CudaPipeline {
 public:
  using CudaPipeline::CudaPipeline;

  std::unique_ptr<Lane> open(const std::string& strategy) override {
    if (strategy != "no-sync") return CudaPipeline::open(strategy);
    return CudaPipeline::open(
        std::make_unique<ForgetsToSync>(pinned_memory(workload().shape.frame.area())), true);
  }
};

class RealPipeline : public testing::Test {
 protected:
  RealPipeline() {
    config_.run_us = 50e3;
    pipeline_.set_network({16, 3});
  }

  BenchConfig config_;
  Workload workload_{config_.shape, street_scene(config_.shape.frame, 19), std::nullopt, false};
  PipelineWithABug pipeline_{workload_};
};

TEST_F(RealPipeline, VerificationCatchesAStrategyThatLeavesOutItsSync) {
  config_.strategies = {"no-sync", "pinned"};
  const RunResult run = measure_run(pipeline_, Verifier(pipeline_, config_.shape), config_, 0, {});
  EXPECT_EQ(run.strategies[0].status, RowStatus::WrongMask);
  EXPECT_TRUE(contains(run.strategies[0].reason.value_or(""), "the CPU read a "));
  EXPECT_EQ(run.strategies[1].status, RowStatus::Ok);
  EXPECT_GT(run.strategies[1].masks_verified, 10U);
}

TEST_F(RealPipeline, NearlyEveryPixelChangesFromFrameToFrame) {
  const Verifier verifier(pipeline_, config_.shape);
  for (int slot = 0; slot < verifier.slots(); ++slot) {
    const Mask& mask = verifier.mask(slot);
    const Mask& next = verifier.mask((slot + 1) % verifier.slots());
    std::size_t same = 0;
    for (std::size_t i = 0; i < mask.size(); ++i) same += mask[i] == next[i] ? 1U : 0U;
    EXPECT_LT(same, mask.size() / 20);
    EXPECT_GT(std::set<int>(mask.begin(), mask.end()).size(), 10U);
  }
}

TEST_F(RealPipeline, TheLayersReachTheLogitsAndRepeatExactly) {
  const std::vector<float> first = pipeline_.prepare_slot(0).logits.values;
  EXPECT_TRUE(pipeline_.prepare_slot(0).logits.values == first);
  pipeline_.set_network({16, 4});
  EXPECT_FALSE(pipeline_.prepare_slot(0).logits.values == first);
}

TEST_F(RealPipeline, OnlyAStrategyThatEnqueuesSomethingHasATransferOnTheGpu) {
  for (const std::string strategy : {"pinned", "mapped"}) {
    const auto lane = pipeline_.open(strategy);
    lane->run_stages(0, false);
    const std::vector<StageTiming> stages = lane->stage_timings();
    ASSERT_EQ(stages.size(), 5U);
    EXPECT_EQ(find_stage(stages, Stage::Transfer).gpu.has_value(), strategy == "pinned");
    EXPECT_GT(find_stage(stages, Stage::Inference).gpu.value().length_us(), 0);
  }
}

}  // namespace
}  // namespace jx
