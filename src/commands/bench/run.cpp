#include "commands/bench/run.hpp"

#include <algorithm>

#include "commands/bench/turns.hpp"

namespace jx {
namespace {

/// How one part of a run is cut into rounds, in each of which every route has a turn.
struct Phase {
  double share_of_run;  ///< The share is relative to the other phases'.
  int fewest_rounds;
  int most_rounds_per_second;  ///< Keeps the report small on a fast GPU.
  bool uses_frames_in_flight;
};

constexpr Phase kRanking{0.45, 2, 14, false};
constexpr Phase kAttribution{0.55, 1, 14, false};
constexpr Phase kOverlap{0.5, 1, 7, true};
constexpr double kEngineShare = 0.15;
constexpr double kPlannedRankingRounds = 12;
constexpr double kLongestTurnUs = 50e3;
constexpr int kWarmUpFrames = 3;
constexpr int kFewestFramesInTurn = 3;
constexpr int kMostFramesInTurn = 40;

class RouteScheduler {
 public:
  RouteScheduler(Pipeline& pipeline, const Verifier& verifier, const BenchConfig& config,
                 const std::vector<Route>& routes, int run_index, const RunHooks& hooks)
      : pipeline_(pipeline),
        verifier_(verifier),
        config_(config),
        routes_(routes),
        hooks_(hooks),
        random_(static_cast<std::uint64_t>(run_index)),
        unit_us_(config.run_us / (config.in_flight > 1 ? 1 + kOverlap.share_of_run : 1)) {
    result_.routes.resize(routes.size());
    for (std::size_t i = 0; i < routes.size(); ++i) result_.routes[i].id = routes[i].id();
  }

  RunResult run() {
    result_.outputs_repeat = verifier_.outputs_repeat();
    result_.frames_differ = verifier_.frames_differ();
    if (config_.model) time_engine();
    for (const bool lingers : {false, true}) {
      group_.clear();
      for (std::size_t i = 0; i < routes_.size(); ++i) {
        if (strategy_lingers(routes_[i].strategy) == lingers) group_.push_back(i);
      }
      take_turns(kRanking, "ranking ", &RouteScheduler::ranking_turn);
      take_turns(kAttribution, "timing the stages of ", &RouteScheduler::attribution_turn);
      if (config_.in_flight > 1)
        take_turns(kOverlap, "timing frames in flight by ", &RouteScheduler::overlap_turn);
    }
    result_.complete = !hooks_.interrupted();
    return std::move(result_);
  }

 private:
  using Timers = std::vector<FrameTimer>;
  using Turn = void (RouteScheduler::*)(Timers&, RouteSamples&);

  void time_engine() {
    const double end_us = hooks_.now_us() + kEngineShare * config_.run_us;
    hooks_.tell("timing the engine");
    pipeline_.time_engine(config_.graph);
    for (int i = 0; i < kFewestFramesInTurn || (i < kMostFramesInTurn && hooks_.now_us() < end_us);
         ++i) {
      if (!wait_for_next_frame()) return;
      result_.engine_times.push_back(pipeline_.time_engine(config_.graph));
    }
  }

  void take_turns(const Phase& phase, const std::string& activity, Turn turn) {
    const double share_of_routes =
        static_cast<double>(group_.size()) / static_cast<double>(routes_.size());
    const double end_us = hooks_.now_us() + share_of_routes * phase.share_of_run * unit_us_;
    const double most_rounds = phase.most_rounds_per_second * unit_us_ / 1e6;
    for (int round = 0;
         round < phase.fewest_rounds || (round < most_rounds && hooks_.now_us() < end_us);
         ++round) {
      for (const std::size_t index : shuffled(group_, random_)) {
        RouteSamples& samples = result_.routes[index];
        if (hooks_.interrupted()) return;
        if (samples.status != RowStatus::Ok) continue;
        hooks_.tell(activity + samples.id);
        take_turn(routes_[index], phase.uses_frames_in_flight ? config_.in_flight : 1, samples,
                  turn);
      }
    }
  }

  void take_turn(const Route& route, int in_flight, RouteSamples& samples, Turn turn) {
    samples.attempt([&] {
      Timers timers;
      timers.reserve(static_cast<std::size_t>(in_flight));
      for (int runner_index = 0; runner_index < in_flight; ++runner_index) {
        timers.emplace_back(pipeline_.open(route, runner_index), route.payload, verifier_, hooks_,
                            (slot_ + runner_index) % verifier_.slots(), samples);
        for (int i = 0; i < kWarmUpFrames; ++i) {
          const ShortFrame frame = timers.back().short_frame();
          if (!samples.first_frame_us) samples.first_frame_us = frame.consumed_us;
        }
      }
      (this->*turn)(timers, samples);
      slot_ = timers.front().next_slot();
    });
  }

  void ranking_turn(Timers& timers, RouteSamples& samples) {
    FrameTimer& timer = timers.front();
    const auto turns = kPlannedRankingRounds * static_cast<double>(routes_.size());
    const double end_us =
        hooks_.now_us() + std::min(kLongestTurnUs, kRanking.share_of_run * unit_us_ / turns);
    // CPU time is read once a turn, since that system call would disturb a short frame.
    const double cpu_start_us = hooks_.cpu_us();
    timer.take_time_between_frames_us();
    for (int i = 0; i < kFewestFramesInTurn || (i < kMostFramesInTurn && hooks_.now_us() < end_us);
         ++i) {
      if (!wait_for_next_frame()) break;
      const ShortFrame frame = timer.short_frame();
      samples.delivered_us.push_back(frame.delivered_us);
      samples.consumed_us.push_back(frame.consumed_us);
    }
    samples.total_cpu_us +=
        std::max(0.0, hooks_.cpu_us() - cpu_start_us - timer.take_time_between_frames_us());
  }

  void attribution_turn(Timers& timers, RouteSamples& samples) {
    FrameTimer& timer = timers.front();
    // A graph is captured and sent to the GPU at its first launch, so that launch is not timed.
    if (config_.graph) timer.staged_frame(/*sync_before_transfer=*/false);
    if (!wait_for_next_frame()) return;
    // The control goes first, where it also warms up the stages that short frames leave out.
    const std::vector<StageTiming> control = timer.staged_frame(/*sync_before_transfer=*/true);
    if (config_.graph) timer.step_back();
    if (!wait_for_next_frame()) return;
    std::vector<StageTiming> stages = timer.staged_frame(/*sync_before_transfer=*/false);
    if (config_.graph) {  // This graph is warmed up too. A frame between shows up a stale mask.
      timer.whole_frame();
      timer.short_frame();
      timer.step_back();
    }
    if (!wait_for_next_frame()) return;
    samples.frames.push_back(timer.whole_frame());
    samples.staged_frames.push_back(std::move(stages));
    samples.after_sync_us.push_back(find_stage(control, Stage::Transfer).host.length_us());
  }

  /// Keeps every runner busy. The first frames wait behind fewer others, so they are not counted.
  // NOLINTNEXTLINE(readability-make-member-function-const): a Turn is not const
  void overlap_turn(Timers& timers, RouteSamples& samples) {
    for (FrameTimer& timer : timers) timer.prepare_to_submit();
    for (FrameTimer& timer : timers) timer.submit();
    const int in_flight = config_.in_flight;
    const auto timer_of = [&](int frame) -> FrameTimer& {
      return timers[static_cast<std::size_t>(frame % in_flight)];
    };
    std::vector<Span> frames = {timer_of(0).collect()};
    int later = 0;
    while (
        later < std::max(in_flight, kFewestFramesInTurn) ||
        (later < kMostFramesInTurn && frames.back().end_us - frames[0].end_us < kLongestTurnUs)) {
      timer_of(later).submit();
      frames.push_back(timer_of(++later).collect());
    }
    samples.in_flight_period_us.push_back((frames.back().end_us - frames[0].end_us) / later);
    for (int i = 1; i < in_flight; ++i) frames.push_back(timer_of(later + i).collect());
    for (auto frame = frames.begin() + in_flight; frame != frames.end(); ++frame) {
      samples.in_flight_latency_us.push_back(frame->length_us());
    }
  }

  /// Sleeps until the next frame is due, and returns whether to go on. Like a camera, it keeps its
  /// beat and drops the frames that were missed.
  bool wait_for_next_frame() {
    if (config_.fps) {
      const double period_us = 1e6 / *config_.fps;
      const auto beats = static_cast<std::int64_t>(hooks_.now_us() / period_us);
      hooks_.sleep_until_us(static_cast<double>(beats + 1) * period_us);
    }
    return !hooks_.interrupted();
  }

  Pipeline& pipeline_;
  const Verifier& verifier_;
  const BenchConfig& config_;
  const std::vector<Route>& routes_;
  const RunHooks& hooks_;
  Random random_;
  double unit_us_;  ///< What a share of 1 lasts.
  RunResult result_;
  std::vector<std::size_t> group_;  ///< The routes that are taking turns now.
  int slot_ = 0;
};

}  // namespace

RunResult measure_run(Pipeline& pipeline, const Verifier& verifier, const BenchConfig& config,
                      const std::vector<Route>& routes, int run_index, const RunHooks& hooks) {
  return RouteScheduler(pipeline, verifier, config, routes, run_index, hooks).run();
}

const StageTiming& find_stage(const std::vector<StageTiming>& stages, Stage stage) {
  const auto found = std::find_if(stages.begin(), stages.end(),
                                  [&](const StageTiming& timing) { return timing.stage == stage; });
  if (found == stages.end()) throw std::logic_error("a frame has no " + name_of(stage) + " stage");
  return *found;
}

}  // namespace jx
