#include "measure/run.hpp"

#include <algorithm>

#include "base/checksum.hpp"
#include "base/random.hpp"
#include "os/cache.hpp"

namespace jx {
namespace {

/// How one half of a run is cut into rounds, in each of which every strategy has a turn.
struct Phase {
  double share_of_run;
  int fewest_rounds;
  int most_rounds_per_second;  ///< Keeps the report small on a fast GPU.
};

constexpr Phase kRanking{0.45, 2, 14};
constexpr Phase kAttribution{0.55, 1, 14};
constexpr double kPlannedRankingRounds = 12;
constexpr double kLongestTurnUs = 50e3;
constexpr int kWarmUpFrames = 3;
constexpr int kFewestFramesInTurn = 3;
constexpr int kMostFramesInTurn = 40;

struct ShortFrame {
  double delivered_us;
  double consumed_us;
};

/// Makes every time count from the start of the frame. Events are placed on the host's clock to
/// within microseconds, so the first may seem to come just before it.
void rebase(std::vector<StageTiming>& stages) {
  const double origin_us = stages.front().host.start_us;
  const auto shift = [&](Span& span) {
    span = {std::max(0.0, span.start_us - origin_us), std::max(0.0, span.end_us - origin_us)};
  };
  for (StageTiming& stage : stages) {
    shift(stage.host);
    if (stage.gpu) shift(*stage.gpu);
  }
}

class Runner {
 public:
  Runner(Pipeline& pipeline, const Verifier& verifier, const BenchConfig& config, int run_index,
         const RunHooks& hooks)
      : pipeline_(pipeline),
        verifier_(verifier),
        config_(config),
        hooks_(hooks),
        random_(static_cast<std::uint64_t>(run_index)) {
    for (const std::string& name : config.strategies) {
      result_.strategies.emplace_back();
      result_.strategies.back().strategy = name;
    }
  }

  RunResult run() {
    for (const bool lingers : {false, true}) {
      group_.clear();
      for (StrategySamples& samples : result_.strategies) {
        const auto same_name = [&](const StrategyInfo& known) {
          return known.name == samples.strategy && known.lingers;
        };
        if (std::any_of(all_strategies().begin(), all_strategies().end(), same_name) == lingers) {
          group_.push_back(&samples);
        }
      }
      take_turns(kRanking, "ranking ", &Runner::ranking_turn);
      take_turns(kAttribution, "timing the stages of ", &Runner::attribution_turn);
    }
    result_.complete = !hooks_.interrupted();
    return std::move(result_);
  }

 private:
  using Turn = void (Runner::*)(Lane&, StrategySamples&);

  void take_turns(const Phase& phase, const std::string& activity, Turn turn) {
    const double share_of_strategies =
        static_cast<double>(group_.size()) / static_cast<double>(result_.strategies.size());
    const double end_us =
        hooks_.now_us() + share_of_strategies * phase.share_of_run * config_.run_us;
    const double most_rounds = phase.most_rounds_per_second * config_.run_us / 1e6;
    for (int round = 0;
         round < phase.fewest_rounds || (round < most_rounds && hooks_.now_us() < end_us);
         ++round) {
      for (StrategySamples* samples : shuffled_survivors()) {
        if (hooks_.interrupted()) return;
        hooks_.tell(activity + samples->strategy);
        take_turn(*samples, turn);
      }
    }
  }

  /// A new order in each round, so that no strategy always follows the same one.
  std::vector<StrategySamples*> shuffled_survivors() {
    std::vector<StrategySamples*> order;
    for (StrategySamples* samples : group_) {
      if (samples->status != RowStatus::Ok) continue;
      order.insert(order.begin() + random_.between(0, static_cast<int>(order.size())), samples);
    }
    return order;
  }

  void take_turn(StrategySamples& samples, Turn turn) {
    try {
      const std::unique_ptr<Lane> lane = pipeline_.open(samples.strategy);
      for (int i = 0; i < kWarmUpFrames; ++i) {
        const ShortFrame frame = short_frame(*lane, samples);
        if (!samples.first_frame_us) samples.first_frame_us = frame.consumed_us;
      }
      (this->*turn)(*lane, samples);
    } catch (const Error& error) {
      samples.status = error.exit() == Exit::Against ? RowStatus::WrongMask : RowStatus::Failed;
      samples.reason = error.what();
    }
  }

  void ranking_turn(Lane& lane, StrategySamples& samples) {
    const auto turns = kPlannedRankingRounds * static_cast<double>(result_.strategies.size());
    const double end_us =
        hooks_.now_us() + std::min(kLongestTurnUs, kRanking.share_of_run * config_.run_us / turns);
    // Once for the turn: this clock is a system call, which would disturb a short frame.
    const double cpu_start_us = hooks_.cpu_us();
    between_frames_us_ = 0;
    for (int i = 0; i < kFewestFramesInTurn || (i < kMostFramesInTurn && hooks_.now_us() < end_us);
         ++i) {
      if (!await_camera()) break;
      const ShortFrame frame = short_frame(lane, samples);
      samples.delivered_us.push_back(frame.delivered_us);
      samples.consumed_us.push_back(frame.consumed_us);
    }
    samples.total_cpu_us += std::max(0.0, hooks_.cpu_us() - cpu_start_us - between_frames_us_);
  }

  void attribution_turn(Lane& lane, StrategySamples& samples) {
    if (!await_camera()) return;
    // The control goes first, where it also warms up the stages that short frames leave out.
    const WholeFrame control = whole_frame(lane, samples, /*sync_before_transfer=*/true);
    if (!await_camera()) return;
    samples.frames.push_back(whole_frame(lane, samples, /*sync_before_transfer=*/false));
    samples.after_sync_us.push_back(find_stage(control.stages, Stage::Transfer).host.length_us());
  }

  /// Sleeps until the next frame is due, and returns whether to go on. Like a camera, it keeps its
  /// beat and drops the frames that were missed.
  bool await_camera() {
    if (config_.fps) {
      const double period_us = 1e6 / *config_.fps;
      const auto beats = static_cast<std::int64_t>(hooks_.now_us() / period_us);
      hooks_.sleep_until_us(static_cast<double>(beats + 1) * period_us);
    }
    return !hooks_.interrupted();
  }

  ShortFrame short_frame(Lane& lane, StrategySamples& samples) {
    const double start_us = hooks_.now_us();
    const std::uint8_t* mask = lane.deliver(slot_);
    const double delivered_us = hooks_.now_us();
    const std::uint64_t sum = consume(mask);
    const ShortFrame frame{delivered_us - start_us, hooks_.now_us() - start_us};
    finish_frame(lane, samples, mask, sum);
    return frame;
  }

  WholeFrame whole_frame(Lane& lane, StrategySamples& samples, bool sync_before_transfer) {
    const double cpu_start_us = hooks_.cpu_us();
    const std::uint8_t* mask = lane.run_stages(slot_, sync_before_transfer);
    const double delivered_us = hooks_.now_us();
    const std::uint64_t sum = consume(mask);
    const double consumed_us = hooks_.now_us();
    if (hooks_.send) hooks_.send(mask);
    const double sent_us = hooks_.now_us();

    WholeFrame frame{{}, hooks_.cpu_us() - cpu_start_us};
    finish_frame(lane, samples, mask, sum);
    frame.stages = lane.stage_timings();
    frame.stages.push_back({Stage::Consume, {delivered_us, consumed_us}, std::nullopt});
    if (hooks_.send) frame.stages.push_back({Stage::Send, {consumed_us, sent_us}, std::nullopt});
    rebase(frame.stages);
    return frame;
  }

  std::uint64_t consume(const std::uint8_t* mask) const {
    return checksum(mask, config_.shape.frame.area());
  }

  void finish_frame(Lane& lane, StrategySamples& samples, const std::uint8_t* mask,
                    std::uint64_t sum) {
    const double start_us = hooks_.now_us();
    const int slot = slot_;
    slot_ = (slot_ + 1) % verifier_.slots();
    verifier_.verify(slot, sum, lane);
    ++samples.masks_verified;
    // In a real program, a frame's worth of other work passes through the cache between two masks.
    // Left there, the last mask can make the GPU's writes of the next one twice as slow.
    evict_from_cpu_caches(mask, config_.shape.frame.area());
    between_frames_us_ += hooks_.now_us() - start_us;
  }

  Pipeline& pipeline_;
  const Verifier& verifier_;
  const BenchConfig& config_;
  const RunHooks& hooks_;
  Random random_;
  RunResult result_;
  std::vector<StrategySamples*> group_;  ///< Those that are taking turns now.
  int slot_ = 0;
  double between_frames_us_ = 0;
};

}  // namespace

RunResult measure_run(Pipeline& pipeline, const Verifier& verifier, const BenchConfig& config,
                      int run_index, const RunHooks& hooks) {
  return Runner(pipeline, verifier, config, run_index, hooks).run();
}

const StageTiming& find_stage(const std::vector<StageTiming>& stages, Stage stage) {
  const auto found = std::find_if(stages.begin(), stages.end(),
                                  [&](const StageTiming& timing) { return timing.stage == stage; });
  if (found == stages.end()) throw std::logic_error("a frame has no " + name_of(stage) + " stage");
  return *found;
}

}  // namespace jx
