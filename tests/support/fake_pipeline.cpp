#include "support/fake_pipeline.hpp"

#include "support/random_logits.hpp"
#include "workload/reference.hpp"
#include "workload/ring.hpp"

namespace jx {
namespace {

const Shape kShape{{32, 16}, {4, 2}, 5};
double clock_us = 0;

class FakeLane : public Lane {
 public:
  FakeLane(FakePipeline& pipeline, FakePipeline::Behaviour behaviour)
      : pipeline_(pipeline), behaviour_(behaviour) {
    pipeline.most_lanes_open = std::max(pipeline.most_lanes_open, ++pipeline.lanes_open);
  }
  FakeLane(const FakeLane&) = delete;
  FakeLane& operator=(const FakeLane&) = delete;
  ~FakeLane() override { --pipeline_.lanes_open; }

  const std::uint8_t* deliver(int slot) override {
    pipeline_.frame_starts_us.push_back(clock_us);
    clock_us += (FakePipeline::kKernelUs + behaviour_.transfer_us) *
                (1 + pipeline_.slowdown_per_second * clock_us / 1e6);
    return arrive(slot);
  }

  const std::uint8_t* run_stages(int slot, bool sync_before_transfer) override {
    timings_.clear();
    double gpu_us = clock_us;
    const auto launch = [&](Stage stage, double work_us) {
      timings_.push_back({stage, {clock_us, clock_us + 5}, Span{gpu_us, gpu_us + work_us}});
      clock_us += 5;
      gpu_us += work_us;
    };
    launch(Stage::Upload, 100);
    if (pipeline_.inference_us > 0) launch(Stage::Inference, pipeline_.inference_us);
    launch(Stage::Postprocess, FakePipeline::kKernelUs);
    if (sync_before_transfer) clock_us = gpu_us;
    launch(Stage::Transfer, behaviour_.transfer_us);
    clock_us = timings_.back().host.end_us = gpu_us + 4;
    return arrive(slot);
  }

  std::vector<StageTiming> stage_timings() override { return timings_; }
  Mask settled_mask() override { return settled_; }

 private:
  /// A fault shows from a lane's fifth frame, after the warm-up.
  const std::uint8_t* arrive(int slot) {
    using Fault = FakePipeline::Fault;
    const Fault fault = ++frames_ >= 5 ? behaviour_.fault : Fault::None;
    if (fault == Fault::Throws) throw Error(Exit::RunFailed, "the driver said no");
    settled_ = pipeline_.masks.at(static_cast<std::size_t>(slot));
    if (fault == Fault::Corrupt) ++settled_.back();
    if (fault == Fault::Torn) {
      std::copy_n(settled_.begin(), settled_.size() - 1, visible_.begin());
    } else if (fault != Fault::Stale) {
      visible_ = settled_;
    }
    return visible_.data();
  }

  FakePipeline& pipeline_;
  FakePipeline::Behaviour behaviour_;
  std::vector<StageTiming> timings_;
  Mask visible_;
  Mask settled_;
  int frames_ = 0;
};

}  // namespace

FakePipeline::FakePipeline() {
  clock_us = 0;
  Random random(1);
  logits_ = random_logits(kShape.grid, kShape.classes, random);
  for (int slot = 0; slot < ring_slots(kShape.classes); ++slot) {
    masks.push_back(reference_mask(logits_for_slot(logits_, slot), kShape.frame));
  }
}

BenchConfig FakePipeline::config(std::vector<std::string> strategies) {
  BenchConfig config;
  config.shape = kShape;
  config.strategies = std::move(strategies);
  return config;
}

RunHooks FakePipeline::hooks() {
  RunHooks hooks;
  hooks.now_us = hooks.cpu_us = now_us;
  hooks.sleep_until_us = [](double deadline_us) { clock_us = std::max(clock_us, deadline_us); };
  return hooks;
}

double FakePipeline::now_us() {
  return clock_us;
}

RunResult FakePipeline::run(const BenchConfig& config, const RunHooks& hooks) {
  return measure_run(*this, Verifier(*this, config.shape), config, 0, hooks);
}

SlotResult FakePipeline::prepare_slot(int slot) {
  SlotResult result{logits_for_slot(logits_, slot), masks.at(static_cast<std::size_t>(slot))};
  if (kernel_is_wrong) result.mask[7] ^= 1U;
  return result;
}

std::unique_ptr<Lane> FakePipeline::open(const std::string& strategy) {
  turns.push_back(strategy);
  return std::make_unique<FakeLane>(*this, behaviours[strategy]);
}

}  // namespace jx
