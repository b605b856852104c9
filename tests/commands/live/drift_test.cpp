// `compare --live` on simulated programs, which share a host whose speed drifts.

#include <gtest/gtest.h>

#include <cmath>
#include <map>

#include "commands/live/pacing.hpp"
#include "commands/live/trial.hpp"

namespace jx {
namespace {

double bell(Random& random) {
  return std::sqrt(-2 * std::log(1 - random.uniform(0, 1))) * std::cos(random.uniform(0, 2 * M_PI));
}

/// Its speed wanders over 60% in a minute, jumps every few seconds, and it stalls now and then.
class DriftingHost {
 public:
  explicit DriftingHost(std::uint64_t seed) : random(seed), phase_(random.uniform(0, 7)) {}

  double run(double work_us) {
    if (random.uniform(0, 3e6) < work_us) step_ = random.uniform(1, 1.2);
    double us = work_us * step_ * (1.3 + 0.3 * std::sin(phase_ + clock_us / 10e6));
    us *= random.uniform(0.9, 1.1);
    if (random.uniform(0, 1e6) < us) us += random.uniform(0, 10e3);
    clock_us += us;
    return us;
  }

  Random random;
  double clock_us = 0;
  const void* last_to_run = nullptr;

 private:
  double phase_;
  double step_ = 1;
};

struct ProgramModel {
  double frame_us = 3000;
  int slow_every = 0;  // One frame in this many is slow, by as much as makes the loop 10% slower.
  bool is_slow_at_random = false;
  double switch_us = 1500;
  int in_flight = 1;
  double process_noise = 0.01;
  double modes_apart = 0;
  std::vector<std::string> rows = {"frame"};
};

class SimulatedProgram : public Contender {
 public:
  SimulatedProgram(ProgramModel model, DriftingHost& host) : model_(std::move(model)), host_(host) {
    model_.frame_us *= std::exp(model_.process_noise * bell(host.random)) *
                       (1 + model_.modes_apart * host.random.between(0, 1));
  }

  std::vector<std::string> rows() const override { return model_.rows; }

  std::vector<double> take_turn(std::size_t /*row*/, int frames) override {
    std::vector<double> times_us;
    for (int i = 0; i < frames; ++i) {
      double us = i + 1 < model_.in_flight ? 20 : model_.frame_us;
      if (std::exchange(host_.last_to_run, this) != this) us += model_.switch_us;
      times_us.push_back(
          host_.run(us + (is_slow() ? 0.1 * model_.slow_every * model_.frame_us : 0)));
    }
    return times_us;
  }

 private:
  bool is_slow() {
    if (model_.slow_every == 0) return false;
    if (model_.is_slow_at_random) return host_.random.between(1, model_.slow_every) == 1;
    return ++frames_ % model_.slow_every == 0;
  }

  ProgramModel model_;
  DriftingHost& host_;
  int frames_ = 0;
};

struct TrialEnd {
  std::vector<CompareRow> rows;
  int pairs;
};

TrialEnd simulate_trial(const ProgramModel& base, const ProgramModel& now, std::uint64_t seed) {
  DriftingHost host(seed);
  Trial trial({5, 90e6, ~seed, [&] { return host.clock_us; }});
  while (trial.wants_pair()) {
    host.clock_us += 3e6;
    SimulatedProgram first(base, host);
    SimulatedProgram second(now, host);
    EXPECT_TRUE(trial.add_pair(first, second, Statistic::Mean));
    host.clock_us += 0.5e6;
  }
  EXPECT_LT(host.clock_us, 90e6);
  trial.take_last_look();
  return {trial.rows(), trial.pairs()};
}

std::map<Verdict, int> tally_trials(const char* name, const ProgramModel& base,
                                    const ProgramModel& now, int trials) {
  constexpr std::uint64_t kFirstSeed = 90000;
  std::map<Verdict, int> counts;
  double pairs = 0;
  for (int i = 0; i < trials; ++i) {
    const TrialEnd end = simulate_trial(base, now, kFirstSeed + static_cast<std::uint64_t>(i));
    ++counts[end.rows.front().verdict];
    pairs += end.pairs;
  }
  std::printf("%s: of %d, %d pass, %d fail and %d are inconclusive, after %.1f pairs\n", name,
              trials, counts[Verdict::Same] + counts[Verdict::Faster], counts[Verdict::Slower],
              counts[Verdict::Inconclusive], pairs / trials);
  return counts;
}

TEST(LiveSimulation, UnchangedPairsPassAndHardlyEverFail) {
  auto counts = tally_trials("unchanged", {}, {}, 500);
  EXPECT_GE(counts[Verdict::Same], 475);
  EXPECT_LE(counts[Verdict::Slower], 5);
}

TEST(LiveSimulation, TenPercentSlowerFails) {
  EXPECT_GE(tally_trials("every frame", {}, {3300}, 200)[Verdict::Slower], 190);
}

TEST(LiveSimulation, RareSlowFramesFailWhateverTheirPeriod) {
  for (const int every : {4, 5, 50, 100})
    EXPECT_GE(tally_trials("periodic", {}, {3000, every}, 100)[Verdict::Slower], 95) << every;
  EXPECT_GE(tally_trials("at random", {}, {3000, 50, true}, 100)[Verdict::Slower], 95);
}

// The time limit holds too few slow frames to decide all of the next two.
TEST(LiveSimulation, VeryRareSlowFramesNeverPass) {
  auto counts = tally_trials("one in 200", {}, {3000, 200}, 100);
  EXPECT_GE(counts[Verdict::Slower], 80);
  EXPECT_EQ(counts[Verdict::Same], 0);
}

TEST(LiveSimulation, SlowFramesOnBothSidesAreNoChange) {
  auto counts = tally_trials("both stall", {3000, 50, true}, {3000, 50, true}, 100);
  EXPECT_GE(counts[Verdict::Same], 80);
  EXPECT_LE(counts[Verdict::Slower], 1);
}

TEST(LiveSimulation, TheSwitchAndFramesInFlightAreNotCharged) {
  ProgramModel cold;
  cold.switch_us = 6000;
  EXPECT_GE(tally_trials("a costly switch", {}, cold, 40)[Verdict::Same], 38);
  ProgramModel deep{3300};
  deep.in_flight = 4;
  EXPECT_GE(tally_trials("four in flight", {}, deep, 40)[Verdict::Slower], 38);
}

TEST(LiveSimulation, ProcessesThatDifferAreNoSlowdown) {
  ProgramModel noisy;
  noisy.process_noise = 0.05;
  EXPECT_LE(tally_trials("5% between processes", noisy, noisy, 200)[Verdict::Slower], 2);
  ProgramModel two_modes;
  two_modes.modes_apart = 0.13;
  EXPECT_LE(tally_trials("two modes", two_modes, two_modes, 300)[Verdict::Slower], 3);
}

TEST(LiveSimulation, AClearChangeTakesTheFewestPairs) {
  const TrialEnd doubled = simulate_trial({}, {6000}, 1);
  EXPECT_EQ(doubled.pairs, kFewestPairs);
  EXPECT_EQ(doubled.rows[0].verdict, Verdict::Slower);
  EXPECT_NEAR(doubled.rows[0].change_percent->value, 100, 6);
  EXPECT_EQ(simulate_trial({6000}, {}, 1).rows[0].verdict, Verdict::Faster);
}

std::string rows_of_trial(std::vector<std::string> base_rows, std::vector<std::string> new_rows) {
  ProgramModel base;
  ProgramModel now;
  base.rows = std::move(base_rows);
  now.rows = std::move(new_rows);
  std::string text;
  for (const CompareRow& row : simulate_trial(base, now, 1).rows)
    text += row.base_id.value_or("") + ">" + row.id + " " + name_of(row.verdict) + "; ";
  return text;
}

TEST(LiveRows, MatchByNameOrElseByPlace) {
  EXPECT_EQ(rows_of_trial({"a", "b"}, {"b", "c"}), ">b same; >c added; >a vanished; ");
  EXPECT_EQ(rows_of_trial({"a"}, {"b", "c"}), "a>b same; a>c same; ");
  EXPECT_EQ(rows_of_trial({"a", "b"}, {"c", "d"}), "a>c same; b>d same; ");
}

/// How often a change that is exactly at the limit is ever taken to be above it, and below it.
std::pair<double, double> errors_over_looks(int last_pair) {
  constexpr int kTrials = 4000;
  Random random(77);
  std::pair<double, double> shares;
  for (int trial = 0; trial < kTrials; ++trial) {
    PairedChange change;
    bool was_above = false;
    bool was_below = false;
    while (change.pairs() < last_pair) {
      change.add(1, std::exp(0.03 * bell(random)));
      if (change.pairs() < kFewestPairs) continue;
      if (change.pairs() == last_pair) change.make_last_look();
      was_above = was_above || (change.estimate() > 0 && change.is_surely_above(0, 1));
      was_below = was_below || (change.estimate() < 0 && change.high() < 0);
    }
    shares.first += was_above ? 1.0 / kTrials : 0;
    shares.second += was_below ? 1.0 / kTrials : 0;
  }
  return shares;
}

TEST(PairedChange, KeepsItsErrorRatesOverAllItsLooks) {
  for (const int last_pair : {5, kMostPairs}) {
    const auto errors = errors_over_looks(last_pair);
    EXPECT_NEAR(errors.first, 0.042, 0.012) << last_pair;
    EXPECT_NEAR(errors.second, 0.087, 0.018) << last_pair;
  }
}

/// Works for 20 ms and sleeps for 13, either by a camera's beat or for a fixed time.
class SleepingLoop : public Contender {
 public:
  enum class Sleep { Fixed, CameraDrops, CameraQueues };

  explicit SleepingLoop(Sleep sleep) : sleep_(sleep) {}
  std::vector<std::string> rows() const override { return {}; }

  std::vector<double> take_turn(std::size_t /*row*/, int frames) override {
    std::vector<double> times_us;
    for (int i = 0; i < frames; ++i) {
      const double start_us = clock_us;
      beat_us_ += 33e3;
      while (sleep_ == Sleep::CameraDrops && beat_us_ < clock_us) beat_us_ += 33e3;
      clock_us = sleep_ == Sleep::Fixed ? clock_us + 13e3 : std::max(clock_us, beat_us_);
      clock_us += random_.uniform(19e3, 21e3);
      times_us.push_back(clock_us - start_us);
    }
    return times_us;
  }

  double clock_us = 200e3;

 private:
  Sleep sleep_;
  Random random_{3};
  double beat_us_ = 0;
};

TEST(LivePacing, ACameraIsToldFromAPlainSleep) {
  using Sleep = SleepingLoop::Sleep;
  LoopSummary loop;
  loop.fps = 30;
  loop.lines.emplace_back().asleep_us = 13e3;
  for (const Sleep sleep : {Sleep::Fixed, Sleep::CameraDrops, Sleep::CameraQueues}) {
    SleepingLoop program(sleep);
    EXPECT_EQ(is_paced(program, loop, [&](double us) { program.clock_us += us; }),
              sleep != Sleep::Fixed);
  }
}

}  // namespace
}  // namespace jx
