#include "support/fake_pipeline.hpp"

#include <gtest/gtest.h>

#include <utility>

#include "core/workload/reference.hpp"
#include "core/workload/ring.hpp"
#include "support/random_logits.hpp"

namespace jx {
namespace {

const Shape kShape{{32, 16}, {4, 2}, 5};
double clock_us = 0;

class FakeFrameRunner : public FrameRunner {
 public:
  FakeFrameRunner(FakePipeline& pipeline, FakePipeline::Behaviour behaviour)
      : pipeline_(pipeline), behaviour_(behaviour) {
    pipeline.most_runners_open = std::max(pipeline.most_runners_open, ++pipeline.runners_open);
  }
  FakeFrameRunner(const FakeFrameRunner&) = delete;
  FakeFrameRunner& operator=(const FakeFrameRunner&) = delete;
  ~FakeFrameRunner() override { --pipeline_.runners_open; }

  const void* deliver(int slot) override {
    pipeline_.frame_starts_us.push_back(clock_us);
    clock_us += (FakePipeline::kKernelUs + behaviour_.transfer_us) *
                (1 + pipeline_.slowdown_per_second * clock_us / 1e6);
    return arrive(slot);
  }

  const void* run_frame(int slot) override { return run_stages(slot, false); }

  const void* run_stages(int slot, bool sync_before_transfer) override {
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
  const void* payload_when_idle() override { return settled_.data(); }

  void prepare_to_submit() override {}

  void submit(int slot) override {
    submitted_slot_ = slot;
    pipeline_.gpu_free_us = std::max(pipeline_.gpu_free_us, clock_us) + pipeline_.inference_us;
    done_us_ = pipeline_.gpu_free_us + behaviour_.transfer_us;
  }

  const void* collect() override {
    clock_us = std::max(clock_us, done_us_);
    return behaviour_.fault == FakePipeline::Fault::StaleInFlight ? visible_.data()
                                                                  : arrive(submitted_slot_);
  }

 private:
  /// A fault shows from a runner's fifth frame, after the warm-up.
  const std::uint8_t* arrive(int slot) {
    using Fault = FakePipeline::Fault;
    const Fault fault = ++frames_ >= 5 ? behaviour_.fault : Fault::None;
    if (fault == Fault::Throws) throw Error(Exit::RunFailed, "the driver said no");
    EXPECT_NE(slot, std::exchange(last_slot_, slot)) << "a stale mask would pass";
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
  int last_slot_ = -1;
  int submitted_slot_ = 0;
  double done_us_ = 0;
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
  return measure_run(*this, Verifier(*this, config.shape), config, routes_of(config), 0, hooks);
}

SlotResult FakePipeline::prepare_slot(int slot) {
  SlotResult result{logits_for_slot(logits_, slot), masks.at(static_cast<std::size_t>(slot))};
  if (kernel_is_wrong) result.mask[7] ^= 1U;
  return result;
}

std::unique_ptr<FrameRunner> FakePipeline::open(const Route& route, int /*runner_index*/) {
  turns.push_back(route.strategy);
  return std::make_unique<FakeFrameRunner>(
      *this, behaviours[behaviours.count(route.id()) != 0 ? route.id() : route.strategy]);
}

}  // namespace jx
