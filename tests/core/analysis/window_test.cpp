// A run that is many times longer than the window must give the rows that it gives when it fits.

#include "base/random.hpp"
#include "base/units.hpp"
#include "support/expect.hpp"
#include "support/fake_process.hpp"
#include "support/slow_build.hpp"

namespace jx {
namespace {

constexpr Id kSideStream = 0x1000;
constexpr std::size_t kSmallRound = 128;

TraceReport in_small_window(const FakeProcess& program, std::uint64_t delay_us = 0) {
  return FakeProcess::report_on(program.recording_of(program.records(delay_us)), {kSmallRound});
}

std::vector<LaneCall> calls_in_small_window(const FakeProcess& program) {
  std::vector<LaneCall> calls;
  const auto keep = [&](std::size_t /*run*/, const Lanes& lanes) {
    calls.insert(calls.end(), lanes.calls.begin(), lanes.calls.end());
  };
  FakeProcess::report_on(program.recording_of(program.records()), {kSmallRound, keep});
  return calls;
}

/// Loading, then frames of some shape with noise in their times, and then saving.
FakeProcess random_program(Random& random) {
  FakeProcess program;
  for (int layer = random.between(0, 400); layer > 0; --layer) {
    program.launch("convert", 20);
    program.sync(5);
  }
  const int kernels = random.between(1, 8);
  const int reads = random.between(0, 3);
  const bool uploads = random.between(0, 1) == 1;
  for (int frame = random.between(300, 600); frame > 0; --frame) {
    if (uploads) program.upload(random.between(0, 1) == 1 ? 1 : 2, kMiB, 60);
    for (int i = 0; i < kernels; ++i)
      program.launch("layer" + std::to_string(i), static_cast<unsigned>(random.between(900, 1100)));
    program.download(1, 2 * kMiB, 100);
    for (int i = 0; i < reads; ++i) program.download(3, 4, 2);
  }
  for (int result = random.between(0, 300); result > 0; --result) program.download(4, kMiB, 50);
  return program;
}

void expect_same_rows(const TraceReport& windowed, const TraceReport& whole) {
  EXPECT_EQ(finding_ids_of(windowed), finding_ids_of(whole));
  const RunTotals& run = windowed.runs.at(0);
  EXPECT_EQ(run.loop.value().frames, whole.runs[0].loop.value().frames);
  EXPECT_EQ(run.launches, whole.runs[0].launches);
  EXPECT_NEAR(run.gpu_busy_us, whole.runs[0].gpu_busy_us, 1e-3);
  EXPECT_NEAR(run.median_frame.value().length_us / run.loop->period_us, 1, 0.02);
  ASSERT_EQ(windowed.results.size(), whole.results.size());
  for (std::size_t i = 0; i < whole.results.size(); ++i) {
    const LineTotals& row = windowed.results[i];
    const LineTotals& right = whole.results[i];
    EXPECT_EQ(
        std::tie(row.id, row.calls, row.bytes, row.startup_calls, row.after_loop_calls),
        std::tie(right.id, right.calls, right.bytes, right.startup_calls, right.after_loop_calls));
    EXPECT_NEAR(row.split.wait_us, right.split.wait_us, 1e-3);
    EXPECT_NEAR(row.split.transfer_us, right.split.transfer_us, 1e-3);
  }
}

TEST(Window, ItsSizeDoesNotChangeTheRows) {
  Random random(13);
  for (int trial = 0; trial < (is_slow_build() ? 6 : 30); ++trial) {
    SCOPED_TRACE(trial);
    const FakeProcess program = random_program(random);
    expect_same_rows(in_small_window(program, static_cast<unsigned>(random.between(0, 20000))),
                     program.report());
  }
}

void add_frames(FakeProcess& program, int frames, std::uint32_t line, std::uint64_t kernel_us) {
  for (int frame = 0; frame < frames; ++frame) {
    program.launch("conv", kernel_us);
    program.download(line, kMiB, 50);
  }
}

TEST(Window, ALoopThatComesBackKeepsItsEarlierFrames) {
  FakeProcess program;
  for (int epoch = 0; epoch < 3; ++epoch) {
    if (epoch > 0) add_frames(program, 600, 2, 500);
    add_frames(program, 600, 1, 1000);
  }
  expect_same_rows(in_small_window(program), program.report());
}

TEST(Window, ACopyThatIsNeverTimedDoesNotHoldItsThreadBack) {
  FakeProcess program;
  program.call(CallKind::Copy, "cuMemcpy", 3, 50).flags = call_flag::kSynchronous;
  for (int frame = 0; frame < 1500; ++frame) {
    program.launch("conv", 1000);
    program.sync(1);
    program.thread = 2;
    for (int i = 0; i < 20; ++i) program.launch("tiny", 1, kSideStream);
    program.sync(2, kSideStream);
    program.thread = 1;
  }
  expect_same_rows(in_small_window(program), program.report());
}

TEST(Window, AShortProcessDoesNotTakeOverByEnding) {
  FakeProcess main;
  add_frames(main, 1500, 1, 1000);
  const std::string records = main.records();
  for (std::size_t percent = 50; percent < 70; ++percent) {
    FakeProcess helper;
    helper.pause(percent * 1500 * 1070 / 100 - 20000);
    add_frames(helper, 20, 2, 1000);
    std::string_view rest = records;
    while (rest.size() > records.size() * (100 - percent) / 100) RawRecord::take(rest);
    const std::string both =
        main.recording_of(records.substr(0, records.size() - rest.size()) + helper.records() +
                          encode_record(Tag::Note, Note{NoteKind::Resumed, 0}) + std::string(rest));
    expect_same_rows(FakeProcess::report_on(both, {kSmallRound}), FakeProcess::report_on(both));
  }
}

TEST(Window, AFrontierLeavesOutWhatWasWaitedForBeforeTheTimesHaveCome) {
  RunGraph graph;
  for (std::uint32_t frame = 1; frame < 100; ++frame) {
    const std::uint64_t ns = 1000 * std::uint64_t{frame};
    const Call sync{CallKind::SyncDevice, 1, 1, 0, 0, 0, frame, 0, 0, 0, ns + 10, 100};
    graph.advance_to(ns);
    graph.add({CallKind::Launch, 0, 1, kThreadStream, 0, 0, frame, 0, frame, 0, ns, 5});
    graph.note_waiting(sync);
    graph.advance_to(ns + 109);
    ASSERT_EQ(graph.frontier_of(sync).positions().size(), 1U) << "another thread may still wait";
  }
}

TEST(Window, WorkThatNobodyHasWaitedForStaysInIt) {
  FakeProcess program;
  program.launch("slow", 4000000, kSideStream);
  for (int frame = 0; frame < 3000; ++frame) {
    program.launch("conv", 1000);
    program.download(1, kMiB, 50);
  }
  program.sync(2, kSideStream);
  EXPECT_EQ(in_small_window(program).runs.at(0).lost_records, 0U);
  const LaneCall sync = calls_in_small_window(program).back();
  EXPECT_EQ(sync.name, "app.py:2");
  EXPECT_NEAR(sync.span.start_us + sync.wait_us, 4000006, 1e-3);
}

TEST(Window, AThreadWhoseTimesComeLateIsNotSplitWithoutThem) {
  FakeProcess program;
  for (int frame = 0; frame < 2000; ++frame) {
    program.launch("conv", 1000);
    program.download(1, kMiB, 50);
    if (frame % 100 != 0) continue;
    program.thread = 2;
    program.launch("rare", 2000, kSideStream);
    program.sync(2, kSideStream);
    program.thread = 1;
  }
  // CUPTI keeps back the second thread's buffer for four rounds.
  const TraceReport report =
      FakeProcess::report_on(program.recording_of(program.records(135000, "rare")), {kSmallRound});
  EXPECT_EQ(report.runs.at(0).lost_records, 0U);
  const LineTotals& row = report.results.at(1);
  EXPECT_EQ(row.calls + row.startup_calls, 20U);
  EXPECT_NEAR(row.split.wait_us / static_cast<double>(row.calls), 2000, 1e-3);
}

TEST(Window, ACallThatIsRecordedRoundsAfterItBeganWaitedOnlyForEarlierWork) {
  FakeProcess program;
  program.launch("slow", 2000000, kSideStream);
  program.thread = 2;
  program.call(CallKind::SyncDevice, "cuCtxSynchronize", 2, 0).length_ns = 2000010000;
  program.thread = 1;
  for (int frame = 0; frame < 2500; ++frame) {
    program.launch("conv", 1000);
    program.download(1, kMiB, 50);
  }
  const std::vector<LaneCall> waits = calls_in_small_window(program);
  ASSERT_EQ(waits.size(), 2501U);
  for (const LaneCall& call : waits)
    ASSERT_NEAR(call.wait_us, call.name == "app.py:2" ? 2000000 : 1000, 1e-3);
}

TEST(Window, RecordsThatNeverComeAreCountedAsLost) {
  FakeProcess program;
  for (int frame = 0; frame < 3000; ++frame) {
    program.launch("conv", 1000);
    program.sync(1);
  }
  program.work.resize(100);
  const TraceReport report = in_small_window(program);
  EXPECT_EQ(report.runs.at(0).lost_records, 2900U);
  EXPECT_EQ(finding_ids_of(report), "records-lost");
}

}  // namespace
}  // namespace jx
