// The kinds that gate a team's own code.

#include "commands/compare/compare.hpp"
#include "output/comparison/rows.hpp"
#include "support/expect.hpp"
#include "support/fake_process.hpp"
#include "support/made_reports.hpp"

namespace jx {
namespace {

using Frame = std::function<void(FakeProcess&)>;

/// Line 1 reads `mask = mask.cpu()`, and any other `other_N()`. `shift` lines come before them all.
TraceReport traced(const Frame& frame, int runs = 1, int frames = 30, std::uint32_t shift = 0) {
  std::string recording;
  for (int run = 0; run < runs; ++run) {
    FakeProcess program;
    for (Site& site : program.sites) {
      site.text =
          site.line == 1 ? "mask = mask.cpu()" : "other_" + std::to_string(site.line) + "()";
      site.line += shift;
    }
    for (int i = 0; i < frames; ++i) {
      const int jitter_us = 1 + 5 * run + frames % 7;
      program.launch("jitter", static_cast<std::uint64_t>(jitter_us));
      frame(program);
    }
    program.setup.config.runs = runs;
    recording += program.recording_of(program.records());
  }
  return FakeProcess::report_on(recording);
}

Frame network_then_mask(std::uint64_t network_us, std::uint64_t bytes = 2 * kMiB,
                        std::uint64_t cpu_us = 0) {
  return [=](FakeProcess& program) {
    program.launch("network", network_us);
    program.pause(cpu_us);
    program.download(1, bytes, 100);
  };
}

void with_item(FakeProcess& program) {
  network_then_mask(4000)(program);
  program.download(2, 4, 2);
}

TEST(CompareTrace, LinesMatchAfterAnEditAndRunsOfOtherLengthsAreAlike) {
  const CompareReport report =
      compared(traced(with_item, 3), traced(with_item, 3, /*frames=*/90, /*shift=*/1));
  EXPECT_EQ(verdicts_of(report), "same same same");
  EXPECT_EQ(report.results[1].id, "app.py:2");
  EXPECT_EQ(report.results[1].base_id, "app.py:1") << "not the line that had its number";
}

TEST(CompareTrace, ARewordedLineIsStillTheSameLine) {
  const TraceReport base = traced(with_item);
  TraceReport now = traced(with_item, 1, 30, 40);
  for (LineTotals& line : now.results) line.text += ".renamed()";
  EXPECT_EQ(verdicts_of(compared(base, now)), "skipped same same");
  for (LineTotals& line : now.results) line.function = "extracted";
  EXPECT_EQ(verdicts_of(compared(base, now)), "skipped same same");
}

TEST(CompareTrace, OneRunGatesCallsAndBytesButNotTime) {
  const TraceReport base = traced(network_then_mask(4000));
  EXPECT_EQ(compared(base, traced(network_then_mask(6000))).gate, Gate::Pass);
  EXPECT_EQ(compared(base, base).findings.at(0).id, "times-not-gated");
  const CompareReport item = compared(base, traced(with_item));
  EXPECT_EQ(verdicts_of(item), "skipped same slower");
  EXPECT_TRUE(contains(item.results[2].note, "calls a frame rose from 0 to 1"));
  EXPECT_TRUE(contains(compared(base, traced(network_then_mask(4000, 16 * kMiB))).results[1].note,
                       "bytes a frame rose from 2.0 MiB to 16.0 MiB"));
  EXPECT_EQ(verdicts_of(compared(traced(with_item), base)), "skipped same removed");
}

TEST(CompareTrace, NamingMoreOwnCodeKeepsABaselineComparable) {
  TraceReport now = traced(with_item);
  now.config.own_code = {"ultralytics"};
  EXPECT_EQ(compared(traced(with_item), now).gate, Gate::Pass);
}

TEST(CompareTrace, SeveralRunsGateTime) {
  const TraceReport base = traced(network_then_mask(4000), 5);
  EXPECT_EQ(verdicts_of(compared(base, traced(network_then_mask(4800), 5))), "slower slower");
  EXPECT_EQ(verdicts_of(compared(base, traced(network_then_mask(3000), 5))), "faster faster");
  CompareConfig config;
  config.metric = "transfer";
  EXPECT_EQ(verdicts_of(compared(base, traced(network_then_mask(4800), 5), config)), "same");
  TraceReport early = base;
  early.results[0].runs[0].wait_us.reset();
  EXPECT_REFUSED(compared(base, early, config), "does not have the split of each run");
}

TEST(CompareTrace, FasterCpuCodeThatWaitsLongerIsNoSlowdown) {
  const CompareReport report = compared(traced(network_then_mask(4000, 2 * kMiB, 1500), 5),
                                        traced(network_then_mask(4000), 5));
  EXPECT_EQ(verdicts_of(report), "same same");
  EXPECT_GT(report.results[1].change_percent->value, 50);
}

/// Every `period`th frame has `slow_us` of the GPU's work, and the others `usual_us`.
Frame now_and_then(int period, std::uint64_t slow_us, std::uint64_t usual_us) {
  return [=, frame = 0](FakeProcess& program) mutable {
    network_then_mask(++frame % period == 0 ? slow_us : usual_us)(program);
  };
}

TEST(CompareTrace, RareStallsAreSlowerThoughTheUsualFrameIsNot) {
  const TraceReport base = traced(network_then_mask(4000), 5, 100);
  TraceReport now = traced(now_and_then(50, 104000, 4000), 5, 100);
  for (RunTotals& run : now.runs) run.loop->late_frames.reset();  // as an older release saved it
  now.findings = base.findings;
  const CompareReport report = compared(base, now);
  EXPECT_EQ(verdicts_of(report), "slower same");
  EXPECT_EQ(report.results[0].note, "the rate fell from 242 fps to 163 fps");
}

TEST(CompareTrace, LateFramesFailALoopThatKeepsItsRate) {
  const TraceReport even = traced(network_then_mask(4000), 5, 101);
  TraceReport uneven = traced(now_and_then(10, 7600, 3600), 5, 101);
  uneven.findings = even.findings;
  const CompareReport report = compared(even, uneven);
  EXPECT_EQ(verdicts_of(report), "same slower faster");
  EXPECT_EQ(report.results[1].note, "0.0% of the frames were late, and now 10.0% are");
  EXPECT_EQ(compared(uneven, even).results[1].verdict, Verdict::Faster);
  EXPECT_EQ(compared(uneven, uneven).results[1].verdict, Verdict::Same);
}

TEST(CompareTrace, ANewFindingIsOnlyANoteWhereTheFrameIsSurelyFaster) {
  const auto last_verdict = [](std::uint64_t network_us, int runs) {
    TraceReport now = traced(network_then_mask(network_us), runs);
    now.findings.push_back({"allocation-in-loop", Severity::Warning, Basis::Measured, "", ""});
    return compared(traced(network_then_mask(4000), runs), now).results.back().verdict;
  };
  EXPECT_EQ(last_verdict(3000, 5), Verdict::Added);
  EXPECT_EQ(last_verdict(3900, 5), Verdict::NewFinding);
  EXPECT_EQ(last_verdict(3000, 1), Verdict::NewFinding);
}

TEST(CompareTrace, SoAreANewCallAndMoreBytes) {
  const TraceReport base = traced(network_then_mask(8000), 5);
  EXPECT_EQ(verdicts_of(compared(base, traced(with_item, 5))), "faster faster added");
  EXPECT_EQ(compared(base, traced(network_then_mask(4000, 4 * kMiB), 5)).gate, Gate::Pass);
  EXPECT_EQ(compared(base, traced(network_then_mask(8000, 4 * kMiB), 5)).gate, Gate::Fail);
}

TEST(CompareTrace, AFindingThatALongerFrameDrownsIsNotFixed) {
  TraceReport base = traced(network_then_mask(4000), 5);
  base.findings.push_back({"allocation-in-loop", Severity::Warning, Basis::Measured, "", ""});
  EXPECT_EQ(compared(base, traced(network_then_mask(4000), 5)).results.back().verdict,
            Verdict::Fixed);
  EXPECT_EQ(compared(base, traced(network_then_mask(8000), 5)).results.back().verdict,
            Verdict::Removed);
}

TEST(CompareGate, OneThatWasInterruptedDoesNotPassForBeingInconclusive) {
  CompareReport report;
  report.config.inconclusive = InconclusivePolicy::Pass;
  report.results = {{"the whole frame", Verdict::Inconclusive}};
  for (const bool is_complete : {true, false}) {
    report.complete = is_complete;
    decide_gate(report);
    EXPECT_EQ(report.gate, is_complete ? Gate::Pass : Gate::Inconclusive);
  }
}

TEST(CompareTrace, AFrameStaysAFrameWhenAnotherLineEndsIt) {
  const auto halves = [](FakeProcess& program) {
    for (int half = 0; half < 2; ++half) {
      program.launch("network", 2000);
      program.download(2, 4, 2);
    }
    program.download(1, 2 * kMiB, 100);
  };
  const TraceReport now = traced(halves);
  ASSERT_EQ(now.runs[0].loop->marker, "app.py:2");
  const CompareReport report = compared(traced(network_then_mask(4000)), now);
  EXPECT_NEAR(report.results[1].new_calls.value(), 2, 0.1);
  EXPECT_NEAR(report.results[2].new_calls.value(), 1, 0.01);
  EXPECT_EQ(report.gate, Gate::Fail);
}

TEST(CompareTrace, ANewFindingFailsAndOneThatMovedDoesNot) {
  const TraceReport base = traced(with_item);
  TraceReport now = base;
  now.findings.at(0).line = 2;
  EXPECT_EQ(compared(base, now).gate, Gate::Pass);
  now.findings.push_back(base.findings[0]);
  EXPECT_EQ(compared(base, now).results.back().id, "wait-billed-to-copy at app.py:2");
  EXPECT_EQ(verdicts_of(compared(base, now)), "skipped same same new-finding");
  EXPECT_EQ(verdicts_of(compared(now, traced(with_item))), "skipped same same fixed");
  now.findings = {base.findings[0], {"program-failed", Severity::Error, Basis::Measured, "", ""}};
  EXPECT_EQ(verdicts_of(compared(base, now)), "fails skipped same same");
}

TEST(CompareTrace, ArgumentsAreTheWorkloadAndTheProgramsNameIsNot) {
  TraceReport base = traced(with_item);
  TraceReport now = base;
  base.config.command = {"python3.8", "old/app.py", "/job/1/street.mp4"};
  now.config.command = {"python3", "-u", "new.py", "/job/2/street.mp4"};
  EXPECT_EQ(compared(base, now).gate, Gate::Pass);
  now.config.command.back() = "night.mp4";
  EXPECT_EQ(compared(base, now).gate, Gate::NotComparable);
  EXPECT_EQ(compared(base, traced(with_item, 1, 2)).differences.at(1).what, "frame loop");
  EXPECT_EQ(compared(traced(with_item), traced([](FakeProcess&) {})).gate, Gate::NotComparable);
}

CheckRow hazard(int line, const std::string& text, Certainty certainty = Certainty::Certain) {
  CheckRow row;
  row.finding = "host-read-in-flight";
  row.id = row.finding + ":" + std::to_string(line);
  row.certainty = certainty;
  row.place = {"app.cu", line, "main", "app", text};
  row.other = {"app.cu", line - 1, "main", "app",
               "fill<<<1, 1>>>(buffer" + text.substr(0, 1) + ");"};
  return row;
}

CheckReport check_of(const std::vector<CheckRow>& rows) {
  CheckReport report;
  report.complete = true;
  report.watched.processes = 1;
  report.results = rows;
  return report;
}

TEST(CompareCheck, OnlyANewHazardFails) {
  const CheckReport base = check_of({hazard(10, "a[0];")});
  const auto against = [&](const std::vector<CheckRow>& rows) {
    return verdicts_of(compared(base, check_of(rows)));
  };
  EXPECT_EQ(against({hazard(30, "a[ 0 ];  // moved")}), "same");
  EXPECT_EQ(against({hazard(30, "a[1];")}), "same");
  EXPECT_EQ(against({}), "fixed");
  EXPECT_EQ(against({hazard(10, "b[0];")}), "new-hazard fixed");
  EXPECT_EQ(against({hazard(10, "a[0];"), hazard(20, "a[0];")}), "same new-hazard");
  EXPECT_EQ(against({hazard(10, "a[0];"), hazard(20, "b;", Certainty::Possible)}),
            "same inconclusive");
  EXPECT_EQ(verdicts_of(compared(check_of({hazard(10, "a[0];", Certainty::Possible)}), base)),
            "new-hazard");
  CheckReport blind = check_of({});
  blind.watched.processes = 0;
  EXPECT_EQ(compared(base, blind).gate, Gate::NotComparable);
}

TEST(CompareScenarios, ABrokenFixFailsAndLuckDoesNot) {
  const auto run_with = [](Role role, Outcome outcome, std::optional<bool> as_expected) {
    ScenarioReport report;
    report.complete = true;
    report.config.action = ScenarioAction::Run;
    ScenarioRow& row = report.results.emplace_back();
    row.role = role;
    row.outcome = outcome;
    row.as_expected = as_expected;
    return report;
  };
  const ScenarioReport fix = run_with(Role::Fix, Outcome::Clean, true);
  const ScenarioReport broke = run_with(Role::Fix, Outcome::Reproduced, false);
  EXPECT_EQ(verdicts_of(compared(fix, broke)), "fails");
  EXPECT_EQ(verdicts_of(compared(broke, fix)), "fixed");
  EXPECT_EQ(verdicts_of(compared(broke, broke)), "skipped");
  EXPECT_EQ(verdicts_of(compared(fix, run_with(Role::Fix, Outcome::Failed, {}))), "fails");
  EXPECT_EQ(verdicts_of(compared(fix, run_with(Role::Fix, Outcome::Unsupported, {}))), "vanished");
  EXPECT_EQ(verdicts_of(compared(run_with(Role::Broken, Outcome::Reproduced, true),
                                 run_with(Role::Broken, Outcome::NotReproduced, {}))),
            "same");
  EXPECT_REFUSED(compared(ScenarioReport(), fix), "'scenario list' has no outcomes");
}

}  // namespace
}  // namespace jx
