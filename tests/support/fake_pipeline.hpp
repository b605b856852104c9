#pragma once

#include <map>

#include "commands/bench/run.hpp"

namespace jx {

/// A pipeline whose frames take set times on a clock of its own, and give real masks.
class FakePipeline : public Pipeline {
 public:
  enum class Fault { None, Stale, StaleInFlight, Torn, Corrupt, Throws };

  struct Behaviour {
    double transfer_us = 50;
    Fault fault = Fault::None;
  };

  static constexpr double kKernelUs = 30;

  /// Also resets the clock.
  FakePipeline();

  static BenchConfig config(std::vector<std::string> strategies);
  static RunHooks hooks();
  static double now_us();

  /// With this pipeline's own verifier and clock.
  RunResult run(const BenchConfig& config, const RunHooks& hooks = FakePipeline::hooks());

  void set_network(NetworkSize /*size*/) override {}
  double time_inference_us() override { return inference_us; }
  SlotResult prepare_slot(int slot) override;
  std::unique_ptr<FrameRunner> open(const Route& route, int runner_index) override;

  std::map<std::string, Behaviour> behaviours;  ///< By a route's id, or else its strategy.
  double inference_us = 40e3;
  double slowdown_per_second = 0;
  bool kernel_is_wrong = false;

  std::vector<Mask> masks;
  std::vector<std::string> turns;
  std::vector<double> frame_starts_us;
  double gpu_free_us = 0;
  int runners_open = 0;
  int most_runners_open = 0;

 private:
  Logits logits_;
};

}  // namespace jx
