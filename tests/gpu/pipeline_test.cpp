#include <gtest/gtest.h>

#include <set>

#include "commands/bench/run.hpp"
#include "core/workload/scene.hpp"
#include "gpu/cuda_pipeline.hpp"
#include "gpu/strategies/shapes.hpp"
#include "support/expect.hpp"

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

  std::unique_ptr<FrameRunner> open(const Route& route, int runner_index) override {
    if (route.strategy != "no-sync") return CudaPipeline::open(route, runner_index);
    const std::size_t bytes = payload_capacity(route.payload, workload().shape);
    Route pinned = route;
    pinned.strategy = "pinned";
    return CudaPipeline::open(pinned, runner_index,
                              std::make_unique<ForgetsToSync>(pinned_memory(bytes)),
                              Crossing::Copy);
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
  const Verifier verifier(pipeline_, config_.shape);
  for (const Payload payload : {Payload::Uint8, Payload::Int64, Payload::Upsampled, Payload::Rle}) {
    SCOPED_TRACE(name_of(payload));
    const RunResult run = measure_run(pipeline_, verifier, config_,
                                      {{"no-sync", payload}, {"pinned", payload}}, 0, {});
    EXPECT_EQ(run.routes[0].status, RowStatus::WrongMask);
    EXPECT_TRUE(contains(run.routes[0].reason.value_or(""), "the CPU read a "));
    EXPECT_EQ(run.routes[1].status, RowStatus::Ok);
    EXPECT_GT(run.routes[1].masks_verified, 10U);
  }
}

TEST_F(RealPipeline, AFrameIsCollectedWhileALaterOneIsStillRunning) {
  pipeline_.set_network({64, 90});
  pipeline_.prepare_slot(0);
  for (const std::string strategy : {"pageable", "pinned", "mapped"}) {
    const Route route{strategy, Payload::Uint8, Postprocess::Fused, 2};
    const auto first = pipeline_.open(route, 0);
    const auto second = pipeline_.open(route, 1);
    first->submit(0);
    second->submit(1);
    first->collect();
    EXPECT_FALSE(pipeline_.network_free().has_happened()) << strategy;
    second->collect();
  }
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
    const auto runner = pipeline_.open({strategy}, 0);
    runner->run_stages(0, false);
    const std::vector<StageTiming> stages = runner->stage_timings();
    ASSERT_EQ(stages.size(), 5U);
    EXPECT_EQ(find_stage(stages, Stage::Transfer).gpu.has_value(), strategy == "pinned");
    EXPECT_GT(find_stage(stages, Stage::Inference).gpu.value().length_us(), 0);
  }
}

}  // namespace
}  // namespace jx
