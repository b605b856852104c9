#include "base/random.hpp"
#include "base/stats/summary.hpp"
#include "output/comparison/rows.hpp"
#include "support/expect.hpp"
#include "support/made_reports.hpp"

namespace jx {
namespace {

/// Seven runs round `us`, with a standard deviation of about `noise`.
std::vector<double> round_about(double us, double noise = 0.01) {
  return gather(std::vector<double>{-1.4, 0.9, 0, 0.5, -0.9, 1.4, -0.5},
                [&](double step) { return us * (1 + noise * step); });
}

CompareConfig with_metric(const std::string& metric) {
  CompareConfig config;
  config.metric = metric;
  return config;
}

TEST(CompareBench, JudgesRowsByNameWhateverTheirOrder) {
  const BenchReport base =
      bench_of({round_about(100), round_about(200), round_about(300), round_about(400)});
  BenchReport now =
      bench_of({round_about(102), round_about(240), round_about(240), round_about(420)});
  std::reverse(now.results.begin(), now.results.end());
  const CompareReport report = compared(base, now);
  EXPECT_EQ(verdicts_of(report), "inconclusive faster slower same");
  EXPECT_NEAR(report.results[1].change_percent->value, -20, 1e-3);
  EXPECT_NEAR(report.results[2].change_percent->value, 20, 1e-3);
  EXPECT_FALSE(report.results[0].runs_needed) << "it is exactly at the threshold";
  EXPECT_EQ(exit_for(report), Exit::Against);
}

TEST(CompareBench, OnlySlowerIsCorrectedForTheNumberOfRows) {
  const auto first_of = [](std::size_t rows, double us) {
    std::vector<std::vector<double>> runs(rows, round_about(100));
    const BenchReport base = bench_of(runs);
    runs[0] = round_about(us);
    return name_of(compared(base, bench_of(runs)).results[0].verdict);
  };
  EXPECT_EQ(first_of(1, 106.5) + " " + first_of(100, 106.5), "slower inconclusive");
  EXPECT_EQ(first_of(1, 104.1) + " " + first_of(100, 104.1), "same same");
  EXPECT_EQ(first_of(1, 95) + " " + first_of(100, 95), "faster faster");
}

TEST(CompareBench, ANoisyMachineMayHaveDriftedAndAQuietOneHasNot) {
  const auto first_row = [](double us, double noise_of_others) {
    const std::vector<double> other = round_about(500, noise_of_others);
    return compared(bench_of({round_about(100), other, other}),
                    bench_of({round_about(us), other, other}))
        .results[0];
  };
  EXPECT_EQ(first_row(115, 0.02).verdict, Verdict::Slower);
  EXPECT_EQ(first_row(115, 0.07).verdict, Verdict::Inconclusive);
  EXPECT_TRUE(contains(first_row(115, 0.07).note, "can drift"));
  EXPECT_GT(first_row(115, 0.07).runs_needed, 20);
  EXPECT_EQ(first_row(135, 0.07).verdict, Verdict::Slower);
}

TEST(CompareBench, ManyFramesOfOneProcessDecideNothing) {
  BenchReport base = bench_of({{22500}});
  BenchReport now = bench_of({{25500}});
  base.results[0].runs[0].samples_us.assign(1000, 22500);
  now.results[0].runs[0].samples_us.assign(1000, 25500);
  CompareConfig config;
  EXPECT_EQ(compared(base, now).results[0].runs_needed, 7);
  EXPECT_EQ(exit_for(compared(base, now)), Exit::NoVerdict);
  config.inconclusive = InconclusivePolicy::Pass;
  EXPECT_EQ(exit_for(compared(base, now, config)), Exit::Ok);
  config.inconclusive = InconclusivePolicy::Fail;
  EXPECT_EQ(exit_for(compared(base, now, config)), Exit::Against);
}

TEST(CompareBench, TwoModesAreNamedAndTwoRunsInOneAreNoProof) {
  const CompareRow row = compared(bench_of({round_about(22500, 0.002)}),
                                  bench_of({{22500, 25500, 22550, 25550, 25450, 22450, 22500}}))
                             .results[0];
  EXPECT_EQ(row.verdict, Verdict::Inconclusive);
  EXPECT_TRUE(contains(row.note, "two groups, near 22.5 ms and 25.5 ms"));
  const BenchReport two = bench_of({{22500, 22510}});
  EXPECT_EQ(verdicts_of(compared(two, bench_of({{25500, 25510}}))), "inconclusive");
  EXPECT_EQ(verdicts_of(compared(two, bench_of({{45500, 45510}}))), "slower");
}

TEST(CompareBench, TimesOfZeroAndBelowTheClocksResolutionAreTheSame) {
  const BenchReport base = bench_of({{0, 0, 0}, {0, 0.3, 0}, {2, 2, 2}, {0, 0, 0}});
  const BenchReport now = bench_of({{0, 0, 0}, {0.2, 0, 0.4}, {2.3, 2.3, 2.3}, {50, 51, 52}});
  EXPECT_EQ(verdicts_of(compared(base, now)), "same same same slower");
}

TEST(CompareBench, ARowThatWasNotMeasuredOnBothSides) {
  using S = RowStatus;
  const auto verdict = [](std::optional<S> before, std::optional<S> after) {
    const auto report_with = [](std::optional<S> status) {
      BenchReport report = bench_of({round_about(100), round_about(100)});
      report.results[1].status = status.value_or(S::Ok);
      report.results.resize(status ? 2 : 1);
      return report;
    };
    return name_of(compared(report_with(before), report_with(after)).results.at(1).verdict);
  };
  EXPECT_EQ(verdict(S::Ok, {}), "vanished");
  EXPECT_EQ(verdict(S::Ok, S::Unsupported), "vanished");
  EXPECT_EQ(verdict(S::Ok, S::WrongMask), "fails");
  EXPECT_EQ(verdict({}, S::Failed), "fails");
  EXPECT_EQ(verdict(S::Failed, S::Failed), "skipped");
  EXPECT_EQ(verdict(S::Unsupported, {}), "skipped");
  EXPECT_EQ(verdict(S::Failed, S::Ok), "fixed");
  EXPECT_EQ(verdict({}, S::Ok), "added");
  EXPECT_EQ(compared(bench_of({}), bench_of({{1}})).gate, Gate::NotComparable);
}

TEST(CompareBench, EachMetricReadsItsOwnSamples) {
  const BenchReport base = bench_of({round_about(100)});
  const std::map<std::string, std::vector<double> RowRun::*> figures = {
      {"consumed", &RowRun::samples_us},  {"delivered", &RowRun::delivered_us},
      {"frame", &RowRun::frame_us},       {"wait", &RowRun::wait_us},
      {"transfer", &RowRun::transfer_us}, {"overhead", &RowRun::overhead_us}};
  for (const auto& slowed : figures) {
    BenchReport now = base;
    for (RowRun& run : now.results[0].runs) {
      std::vector<double>& samples = run.*slowed.second;
      samples = {samples[0], samples[0], 2 * samples[0]};
    }
    for (const auto& read : figures) {
      EXPECT_EQ(verdicts_of(compared(base, now, with_metric(read.first))), "same");
      EXPECT_EQ(verdicts_of(compared(base, now, with_metric(read.first + "-p99"))),
                read.first == slowed.first ? "slower" : "same");
    }
  }
  EXPECT_EQ(compared(base, base, with_metric("P99")).config.metric, "consumed-p99");
  EXPECT_EQ(compared(base, base, with_metric("frame_us")).config.metric, "frame");
  EXPECT_REFUSED(compared(base, base, with_metric("tranfer")), "did you mean 'transfer'");
}

TEST(CompareBench, ACalibrationIsNoChangeAndASlowerGpuIs) {
  BenchReport base = bench_of({round_about(39000, 0.001)});
  BenchReport now = bench_of({round_about(43000, 0.001)});
  base.config.network = {{208, 50}, 38500};
  now.config.network = {{208, 55}, 42500};
  EXPECT_EQ(verdicts_of(compared(base, now, with_metric("frame"))), "same");
  now.config.network->size = base.config.network->size;
  EXPECT_EQ(verdicts_of(compared(base, now, with_metric("frame"))), "slower");
}

TEST(CompareSweep, GatesLatencyAndWrongData) {
  const auto sweep_of = [](double us, RowStatus second) {
    SweepReport report;
    report.complete = true;
    report.config.sizes = {4};
    report.results.resize(2);
    for (SweepRow& row : report.results) {
      const bool is_first = &row == report.results.data();
      row.id = row.strategy = is_first ? "a" : "b";
      row.status = is_first ? RowStatus::Ok : second;
      for (const double run_us : round_about(us)) row.runs.push_back({{run_us}});
    }
    return report;
  };
  const SweepReport base = sweep_of(100, RowStatus::Ok);
  SweepReport now = sweep_of(120, RowStatus::WrongData);
  now.config.sizes = {4, 8};
  EXPECT_EQ(verdicts_of(compared(base, now)), "slower fails");
  now.config.wait = WaitPolicy::Block;
  EXPECT_EQ(compared(base, now).gate, Gate::NotComparable);
}

/// Two strategies at twelve sizes, each size 8% noisy in its own way.
SweepReport noisy_sweep(std::uint64_t seed, double first_factor, double curve_factor) {
  Random random(seed);
  SweepReport report;
  report.complete = true;
  for (int i = 0; i < 24; ++i) {
    SweepRow& row = report.results.emplace_back();
    row.strategy = i < 12 ? "a" : "b";
    row.id = std::to_string(i);
    row.status = RowStatus::Ok;
    const double us = 100 * (i == 0 ? first_factor : 1) * (i < 12 ? curve_factor : 1);
    for (int run = 0; run < 7; ++run) row.runs.push_back({{us * random.uniform(0.86, 1.14)}});
  }
  return report;
}

TEST(CompareSweep, SizesPassTogetherAndFailAloneOrTogether) {
  const SweepReport base = noisy_sweep(1, 1, 1);
  const CompareReport same = compared(base, noisy_sweep(2, 1, 1));
  EXPECT_TRUE(contains(verdicts_of(same), "skipped"));
  EXPECT_EQ(same.gate, Gate::Pass);
  EXPECT_EQ(compared(base, noisy_sweep(2, 1.6, 1)).results[0].verdict, Verdict::Slower);
  const CompareRow curve = compared(base, noisy_sweep(2, 1, 1.12)).results.at(24);
  EXPECT_EQ(curve.id, "a/to_host/all");
  EXPECT_GE(curve.verdict, Verdict::Inconclusive);

  SweepReport crowded = noisy_sweep(2, 1, 1);
  crowded.results[3].status = RowStatus::Unsupported;
  crowded.results[3].reason = "it needs over three quarters of the 600 MiB of memory that is free";
  EXPECT_EQ(compared(base, crowded).gate, Gate::Inconclusive);
}

/// What `edit` does to a comparison: "blocks WHAT", "shows WHAT", "warns ID" or "".
std::string effect_of(const std::function<void(BenchReport&)>& edit) {
  BenchReport base = bench_of({round_about(100)});
  base.machine = {"Orin", true, "12.6", "12.6", DeviceTraits{}, {}};
  base.machine.attributes->multiprocessors = 8;
  Board& board = base.machine.board;
  board.model = "Orin Nano";
  board.l4t = "36.4.0";
  board.power_mode = {0, "15W"};
  board.clocks_locked = true;
  base.config.image = {"street.jpg", "00ff"};
  base.config.network = {{208, 50}, 40100};
  BenchReport now = base;
  edit(now);
  CompareConfig forced;
  forced.force = true;
  EXPECT_EQ(compared(base, now, forced).gate, Gate::Pass);
  const CompareReport report = compared(base, now);
  std::vector<std::string> effects;
  for (const Difference& one : report.differences) {
    effects.push_back((one.blocks ? "blocks " : "shows ") + one.what);
  }
  for (const Finding& finding : report.findings) effects.push_back("warns " + finding.id);
  std::string all = join(effects, ", ");
  EXPECT_EQ(exit_for(report), starts_with(all, "blocks") ? Exit::NoVerdict : Exit::Ok);
  return all;
}

#define EXPECT_EFFECT(edit, effect) EXPECT_EQ(effect_of([](BenchReport& r) { edit; }), effect)

TEST(CompareDifferences, AnotherMachineOrWorkloadIsNotComparable) {
  EXPECT_EFFECT(r.machine.gpu = "Xavier", "blocks GPU");
  EXPECT_EFFECT(r.machine.attributes->multiprocessors = 16, "blocks multiprocessors");
  EXPECT_EFFECT(r.machine.board.model = "Orin NX", "blocks board");
  EXPECT_EFFECT(r.machine.board.power_mode->name = "7W", "blocks power mode");
  EXPECT_EFFECT(r.machine.board.clocks_locked = false, "blocks clocks");
  EXPECT_EFFECT(r.complete = false, "blocks the report");
  EXPECT_EFFECT(r.config.shape.frame.width = 640, "blocks size.width");
  EXPECT_EFFECT(r.config.inference_us = 0, "blocks inference_us");
  EXPECT_EFFECT(r.config.image->checksum = "0100", "blocks image.checksum");
  EXPECT_EFFECT(r.config.fps = 30, "blocks fps");
  EXPECT_EFFECT(r.config.in_flight = 2, "blocks in_flight");
  EXPECT_EFFECT(r.config.graph = true, "blocks graph");
  EXPECT_EFFECT(r.config.payloads = {Payload::Int64}, "blocks payloads");
}

TEST(CompareDifferences, OtherSoftwareOrEffortIsCompared) {
  EXPECT_EFFECT(r.machine.cuda_driver = "13.0", "shows CUDA driver");
  EXPECT_EFFECT(r.tool.version = "9", "shows jetson-xfer");
  EXPECT_EFFECT(r.machine.board.l4t = "36.4.3";
                r.machine.board.model = "Orin Nano Super", "shows board, shows L4T");
  EXPECT_EFFECT(r.machine.board.power_mode.reset(), "shows power mode, warns unknown-power-mode");
  EXPECT_EFFECT(r.machine.board.power_mode->name.reset(), "");
  EXPECT_EFFECT(r.config.network->size.layers = 52, "");
  EXPECT_EFFECT(r.config.image->path = "elsewhere.jpg", "");
  EXPECT_EFFECT(r.findings = {caution("throttled", "Hot.")}, "warns throttled");
  EXPECT_EFFECT(r.config.runs = 21, "");
  EXPECT_EFFECT(r.config.payloads.push_back(Payload::Int64), "");
}

}  // namespace
}  // namespace jx
