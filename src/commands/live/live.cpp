#include "commands/live/live.hpp"

#include "base/format.hpp"
#include "base/os/clock.hpp"
#include "base/os/interrupt.hpp"
#include "base/os/terminal.hpp"
#include "base/stats/change.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "commands/compare/compare.hpp"
#include "commands/live/changed_lines.hpp"
#include "commands/live/pacing.hpp"
#include "commands/live/trial.hpp"
#include "core/platform/sampler.hpp"
#include "output/comparison/metric.hpp"
#include "output/comparison/timing.hpp"
#include "output/report/condition_findings.hpp"

namespace jx {
namespace {

/// They are in the order of TurnTable::Figure.
const std::vector<std::string> kBenchFigures = {"consumed", "delivered", "frame"};

/// They take turns at being started and traced first, in case that makes a process faster. They are
/// asked to stop together, so that they end at the same time.
struct RunningPair {
  RunningPair(const LiveRequest& request, Arena& arena, bool is_base_first)
      : first(is_base_first ? request.base : request.now, arena),
        second(is_base_first ? request.now : request.base, arena),
        base(is_base_first ? first : second),
        now(is_base_first ? second : first) {}
  RunningPair(const RunningPair&) = delete;
  RunningPair& operator=(const RunningPair&) = delete;
  ~RunningPair() { first.ask_to_stop(); }

  HeldProgram first;
  HeldProgram second;
  HeldProgram& base;
  HeldProgram& now;
};

/// A recording's frames differ in cost, so the two should be at the same one.
void catch_up(HeldProgram& program, const HeldProgram& rival) {
  constexpr double kLongestUs = 1e6;
  if (!program.loop() || program.frames_so_far() >= rival.frames_so_far()) return;
  const auto frames = static_cast<double>(rival.frames_so_far() - program.frames_so_far());
  if (frames * program.loop()->frame_us() < kLongestUs)
    program.take_turn(0, static_cast<int>(frames));
}

void refuse_paced(HeldProgram& program) {
  const auto hold = [](double us) { sleep_until_us(now_us() + us); };
  if (!program.is_paced_bench() && !(program.loop() && is_paced(program, *program.loop(), hold)))
    return;
  throw InputError(strf(
      "the {} program's loop is paced by {}, so its rate says nothing of its speed. --live is for "
      "recorded input that is read as fast as it can be. For a camera, compare two traces",
      program.side().name,
      program.is_bench() ? "--fps"
                         : strf("a camera or a timer, at {}", format_rate(program.loop()->fps))));
}

void show_output(const ProgramFailure& failure) {
  if (failure.output.empty()) return;
  say(strf("the {} program's output ends:", failure.side->name));
  for (const std::string& line : split(failure.output, '\n')) say("  " + line);
}

class LiveComparison {
 public:
  explicit LiveComparison(LiveRequest request)
      : request_(std::move(request)), arena_{request_.start_us + request_.limit_us} {
    report_.config = request_.config;
    report_.config.compared = "live";
    report_.machine = request_.now.machine;
    report_.confidence = kIntervalConfidence;
    report_.live.emplace();
    start_afresh();
  }

  CompareReport run() {
    std::optional<CompareRow> failed;
    while (!failed && !interrupted() && trial_->wants_pair() && try_pair(failed)) {
    }
    progress_.reset();
    if (!failed && trial_->pairs() == 0) throw Error(Exit::NoVerdict, "interrupted");
    if (!interrupted()) trial_->take_last_look();
    report_.results = failed ? std::vector<CompareRow>{*failed} : rows();
    report_.complete = !interrupted();
    report_.base_runs = report_.new_runs = trial_->pairs();
    report_.live->elapsed_us = elapsed_us();
    report_.live->limit_us = request_.limit_us;
    if (base_point_) report_.live->base_frame_end = base_point_->phrase();
    if (new_point_) report_.live->new_frame_end = new_point_->phrase();
    report_.live->frames = trial_->frames();
    report_.machine.conditions = sampler_.conditions();
    add_condition_findings(report_.machine, report_.findings);
    decide_gate(report_);
    report_.runs_to_pass.reset();
    return report_;
  }

 private:
  double elapsed_us() const { return now_us() - request_.start_us; }

  void start_afresh() {
    trial_.emplace(TrialRules{request_.config.threshold_percent, request_.limit_us, real_time_ns(),
                              [this] { return elapsed_us(); }});
    traces_.clear();
  }

  void show(const std::string& activity) const {
    progress_->show(elapsed_us() / request_.limit_us,
                    strf("pair {}: {}", trial_->pairs() + 1, activity));
  }

  /// Returns whether another may be tried.
  bool try_pair(std::optional<CompareRow>& failed) {
    try {
      run_pair();
    } catch (const LoopWasWarmUp& loop) {
      (loop.side == &request_.base ? request_.base : request_.now).request.config.skip_us =
          loop.ran_us;
      start_afresh();
    } catch (const ProgramFailure& failure) {
      failed = judge_failure(failure);
    } catch (const Error& error) {
      const bool was_cut_short = interrupted() || now_us() >= arena_.deadline_us;
      if (error.exit() != Exit::NoVerdict || !was_cut_short || trial_->pairs() == 0) throw;
      return false;
    }
    return true;
  }

  void run_pair() {
    show("starting both programs");
    RunningPair pair(request_, arena_, trial_->pairs() % 2 == 0);
    const std::array<HeldProgram*, 2> in_order = {&pair.first, &pair.second};
    for (HeldProgram* program : in_order) program->wait_for_first_launch();
    for (HeldProgram* program : in_order) {
      show(strf("finding the {} program's loop", program->side().name));
      program->run_to_loop();
      if (trial_->pairs() == 0) refuse_paced(*program);
    }
    const Statistic statistic = choose_statistic(pair);
    keep_frame_alike(pair.base, base_point_);
    keep_frame_alike(pair.now, new_point_);
    catch_up(pair.base, pair.now);
    catch_up(pair.now, pair.base);
    show("taking turns");
    sampler_.mark(true);
    const bool has_counted = trial_->add_pair(pair.base, pair.now, statistic);
    sampler_.mark(true);
    sampler_.mark(false);
    if (!has_counted) throw_too_short(pair);
    if (pair.base.loop() && pair.now.loop())
      traces_.push_back({*pair.base.loop(), *pair.now.loop()});
  }

  /// One short trace may miss an outer loop that another sees, so the longest frame so far stands.
  void keep_frame_alike(HeldProgram& program, std::optional<HoldPoint>& earlier) {
    const std::optional<HoldPoint>& found = program.hold_point();
    if (found && earlier && found->line == earlier->line) {
      if (found->calls < earlier->calls) program.set_calls_in_frame(earlier->calls);
      if (found->calls > earlier->calls) start_afresh();
    }
    earlier = found;
  }

  [[noreturn]] static void throw_too_short(RunningPair& pair) {
    for (HeldProgram* program : {&pair.base, &pair.now}) {
      if (!program->has_ended()) continue;
      throw Error(Exit::NoVerdict,
                  strf("the {} program ended too soon to take turns, after about {}. Give it a few "
                       "seconds' frames, or let it loop until it is stopped",
                       program->side().name, count_of(program->frames_so_far(), "frame")));
    }
    throw Error(Exit::NoVerdict,
                interrupted() ? "interrupted"
                              : "the time was up before the two had taken a few turns. --seconds "
                                "allows more");
  }

  Statistic choose_statistic(const RunningPair& pair) {
    const bool are_benches = pair.base.is_bench() && pair.now.is_bench();
    if (pair.base.is_bench() != pair.now.is_bench() &&
        request_.base.figure != injection::TurnTable::Figure::Frame) {
      throw InputError("only one of the commands is 'bench', so give --metric frame");
    }
    CompareConfig& config = report_.config;
    config.metric = request_.config.metric;
    config.compared = are_benches ? "bench" : "program";
    if (choose_metric(config, are_benches ? kBenchFigures : std::vector<std::string>{"frame"}).p99)
      return Statistic::P99;
    return are_benches ? Statistic::Median : Statistic::Mean;
  }

  /// The program is started once more by itself, since the other may have taken what it needs.
  /// It must get well past the frame at which it failed, or it may just have a leak.
  bool runs_alone(const ProgramFailure& failure) {
    const LiveSide& side = *failure.side;
    try {
      show(strf("trying the {} program by itself", side.name));
      HeldProgram program(side, arena_);
      program.wait_for_first_launch();
      program.run_to_loop();
      while (program.frames_so_far() < 2 * failure.frames &&
             !program.take_turn(0, kEnoughFrames).empty()) {
      }
      return true;
    } catch (const ProgramFailure&) {
      return false;
    } catch (const LoopWasWarmUp&) {
      return true;
    }
  }

  CompareRow judge_failure(const ProgramFailure& failure) {
    const bool needs_trial =
        !failure.is_not_found && (!failure.was_in_loop || failure.lacked_memory);
    const bool is_crowded_out = needs_trial && runs_alone(failure);
    progress_.reset();
    show_output(failure);
    const std::string& name = failure.side->name;
    if (failure.is_not_found) throw InputError(strf("the {} command could not be started", name));
    if (is_crowded_out) {
      throw Error(
          Exit::CannotRun,
          strf("the {} program {} beside the other, and runs by itself. {}. "
               "Compare two traces, which are made one after the other",
               name, failure.what,
               failure.lacked_memory ? "The two do not fit in memory together"
                                     : "The two may need the same port, device, lock or memory"));
    }
    if (failure.side == &request_.base)
      throw Error(Exit::RunFailed, strf("the base program {}", failure.what));
    report_.config.metric.reset();
    return {"the program", Verdict::Fails, "it " + failure.what};
  }

  std::vector<CompareRow> rows() const {
    std::vector<CompareRow> all = trial_->rows();
    if (base_point_ && new_point_ && doubt_frames(*base_point_, *new_point_, all.front()))
      return all;
    if (traces_.empty() || report_.config.metric != "frame") return all;
    CompareRow& frame = all.front();
    if (frame.verdict == Verdict::Slower || frame.verdict == Verdict::Faster)
      frame.note = change_of_rate(frame);
    const std::vector<CompareRow> lines = changed_lines(traces_, frame);
    all.insert(all.end(), lines.begin(), lines.end());
    return all;
  }

  LiveRequest request_;
  Arena arena_;
  CompareReport report_;
  std::optional<Trial> trial_;
  std::vector<TracedPair> traces_;
  std::optional<HoldPoint> base_point_;
  std::optional<HoldPoint> new_point_;
  Sampler sampler_;
  std::optional<ProgressLine> progress_{std::in_place};
};

}  // namespace

injection::TurnTable::Figure figure_for_bench(CompareConfig config) {
  config.compared = "live";
  const std::string figure = choose_metric(config, kBenchFigures).figure;
  return static_cast<injection::TurnTable::Figure>(match_name("metric", figure, kBenchFigures));
}

CompareReport compare_live(LiveRequest request) {
  return LiveComparison(std::move(request)).run();
}

}  // namespace jx
