#include <algorithm>

#include "base/random.hpp"
#include "base/text.hpp"
#include "commands/bench/like_trace.hpp"
#include "core/model/target.hpp"
#include "output/render/report_text.hpp"
#include "support/expect.hpp"
#include "support/fake_process.hpp"
#include "support/slow_build.hpp"

namespace jx {
namespace {

constexpr std::uint64_t kOtherStream = 0x1000;

std::string ids(const TraceReport& report) {
  std::vector<std::string> found;
  for (const Finding& finding : report.findings) found.push_back(finding.id);
  return join(found, " ");
}

void add_frames(FakeProcess& program, int count) {
  for (int i = 0; i < count; ++i) {
    program.launch("conv", 3000);
    program.launch("argmax", 1000);
    program.download(1, 2 * kMiB, 100);
  }
}

TEST(TraceAnalysis, SplitsTheLineAndLeavesOutWhatMerelyRanBesideIt) {
  FakeProcess program;
  program.launch("bystander", 50000, kOtherStream);
  add_frames(program, 21);
  const TraceReport report = program.report();
  const LineTotals& line = report.results.at(0);
  EXPECT_EQ(line.calls, 20U);
  EXPECT_NEAR(line.split.wait_us, 20 * 3995, 1e-3);
  EXPECT_NEAR(line.split.transfer_us, 20 * 100, 1e-3);
  EXPECT_NEAR(line.ceiling_us.value(), 20 * 110, 1e-3);
  ASSERT_EQ(line.split.waited_for.size(), 2U);
  EXPECT_EQ(line.split.waited_for[0].name, "conv");
  EXPECT_NEAR(report.runs[0].loop.value().period_us, 4115, 1e-3);
  EXPECT_EQ(ids(report), "wait-billed-to-copy");
  EXPECT_EQ(exit_for(report), Exit::Ok);
}

TEST(TraceAnalysis, CallsThatOverlapMakeNoFrameOfNegativeLength) {
  FakeProcess program;
  add_frames(program, 4);
  for (ApiCall& call : program.process.calls) {
    if (call.site == 1 && call.correlation < 4) call.length_ns = 1000000000;
  }
  EXPECT_GE(program.report().runs[0].loop.value().period_us, 0);
}

TEST(TraceAnalysis, ALoadDoesNotOutrankTheLoopWhereverItComes) {
  FakeProcess program;
  for (int layer = 0; layer < 300; ++layer) {
    program.launch("convert", 10000);
    program.sync(2);
  }
  add_frames(program, 40);
  program.download(3, kGiB, 3000000);
  add_frames(program, 60);
  const TraceReport report = program.report();
  EXPECT_EQ(report.runs[0].loop.value().marker, "app.py:1");
  ASSERT_EQ(report.results.size(), 3U);
  EXPECT_EQ(report.results[0].id, "app.py:1");
  EXPECT_EQ(report.results[1].calls + report.results[2].calls, 0U);
  EXPECT_EQ(ids(report), "wait-billed-to-copy");
}

TEST(TraceAnalysis, ALineThatLogsNowAndThenDoesNotSetTheFrame) {
  FakeProcess program;
  for (int i = 0; i < 15; ++i) {
    add_frames(program, 10);
    program.download(2, 4, 2);
  }
  EXPECT_EQ(program.report().runs[0].loop.value().frames, 149U);
}

TEST(TraceAnalysis, NeitherALongBuildNorSavingTheResultsIsTheLoop) {
  FakeProcess program;
  for (int tactic = 0; tactic < 600; ++tactic) {
    program.launch("tactic", 100000);
    program.sync(2);
  }
  add_frames(program, 100);
  for (int result = 0; result < 20; ++result) {
    program.pause(30000);
    program.download(3, kMiB, 1000);
  }
  const TraceReport report = program.report();
  EXPECT_EQ(report.runs[0].loop.value().marker, "app.py:1");
  EXPECT_EQ(report.results.at(2).after_loop_calls, 20U);
  EXPECT_TRUE(
      contains(join(split(render_text(Json::parse(to_json(report).dump()), false), '\n'), " "),
               "app.py:3 blocked most after the loop"));
}

TEST(TraceAnalysis, ALineThatHoldsAWholePipelineIsOneFrame) {
  FakeProcess program;
  for (int frame = 0; frame < 30; ++frame) {
    program.launch("conv", 20000);
    for (int box = 0; box < 30; ++box) {
      program.launch("gather", 5);
      program.download(1, 4, 2);
    }
  }
  const TraceReport report = program.report();
  EXPECT_EQ(report.runs[0].loop.value().frames, 29U);
  EXPECT_TRUE(contains(report.findings.at(0).message, "app.py:1 in each frame, but 20.1 ms"));
}

TEST(TraceAnalysis, AHelperThreadsWorkInOurOwnStreamIsOurs) {
  const auto findings = [](std::uint64_t helpers_stream) {
    FakeProcess program;
    for (int step = 0; step < 20; ++step) {
      program.launch("forward", 100);
      program.launch("backward", 5000, helpers_stream);
      program.process.calls.back().thread = 2;
      program.sync(1, helpers_stream);
      program.process.calls.back().kind = ApiKind::SyncDevice;
    }
    return ids(program.report());
  };
  EXPECT_EQ(findings(kLegacyStream), "");
  EXPECT_EQ(findings(kOtherStream), "device-wide-sync");
}

TEST(TraceAnalysis, AStoppedRunThatLostSecondsIsNotComplete) {
  FakeProcess program;
  add_frames(program, 400);
  program.process.ended = false;
  program.process.work.resize(60);
  Recording recording = program.recording();
  recording.runs[0].stopped = true;
  EXPECT_FALSE(report_on(recording).complete);
}

TEST(TraceAnalysis, SlowFirstFramesAreStartUp) {
  FakeProcess program;
  for (int i = 0; i < 3; ++i) {
    program.pause(500000);
    add_frames(program, 1);
  }
  add_frames(program, 20);
  const TraceReport report = program.report();
  EXPECT_EQ(report.runs[0].loop.value().frames, 20U);
  EXPECT_EQ(report.results[0].startup_calls, 3U);
}

TEST(TraceAnalysis, ANanoIsNeverToldToReadPinnedMemory) {
  const auto downloads_to = [](MemoryKind memory) {
    FakeProcess program;
    for (int i = 0; i < 20; ++i) {
      program.launch("conv", 100);
      program.download(1, 8 * kMiB, 3000, memory);
    }
    return program;
  };
  const FakeProcess pageable = downloads_to(MemoryKind::Pageable);
  EXPECT_TRUE(
      contains(pageable.report(traits_of(Target::Orin)).findings.at(0).advice, "pin_memory"));
  const FakeProcess pinned = downloads_to(MemoryKind::Pinned);
  EXPECT_EQ(ids(pinned.report(traits_of(Target::Xavier))), "");
  for (const Target board : {Target::Nano, Target::Tx2}) {
    const Finding real_copy = pageable.report(traits_of(board)).findings.at(0);
    EXPECT_EQ(real_copy.id, "pageable-copy");
    EXPECT_FALSE(contains(real_copy.advice, "pin"));
    const Finding slow_read = pinned.report(traits_of(board)).findings.at(0);
    EXPECT_EQ(slow_read.id, "slow-host-read");
    EXPECT_EQ(slow_read.basis, Basis::Rule);
  }
}

TEST(TraceAnalysis, WithNoCopyThereIsNoCeiling) {
  FakeProcess program;
  for (int i = 0; i < 20; ++i) {
    program.launch("conv", 3000);
    program.sync(1);
  }
  const TraceReport report = program.report();
  EXPECT_FALSE(report.results.at(0).ceiling_us);
  EXPECT_TRUE(contains(render_text(Json::parse(to_json(report).dump()), false), "was not timed"));
}

TEST(TraceAnalysis, LostRecordsAreCountedAndSilenceTheAdvice) {
  FakeProcess program;
  add_frames(program, 20);
  std::vector<Work>& work = program.process.work;
  work.erase(work.begin() + 9, work.begin() + 39);
  EXPECT_EQ(ids(program.report()), "records-lost");
  EXPECT_EQ(program.report().runs[0].lost_records, 20U);
  EXPECT_EQ(exit_for(program.report()), Exit::NoVerdict);
  work.clear();
  EXPECT_EQ(program.report().runs[0].lost_records, 40U);
}

TEST(TraceAnalysis, TheOrderOfRecordsDoesNotMatter) {
  FakeProcess program;
  add_frames(program, 20);
  const std::string in_order = to_json(program.report()).dump();
  std::reverse(program.process.work.begin(), program.process.work.end());
  std::rotate(program.process.calls.begin(), program.process.calls.begin() + 17,
              program.process.calls.end());
  EXPECT_EQ(to_json(program.report()).dump(), in_order);
}

TEST(TraceAnalysis, OurOwnSignalIsNoFailureAndTheProgramsIs) {
  FakeProcess program;
  add_frames(program, 20);
  program.process.ended = false;
  Recording recording = program.recording();
  recording.runs[0].signal = 9;
  EXPECT_EQ(exit_for(report_on(recording)), Exit::RunFailed);
  EXPECT_EQ(ids(report_on(recording)), "program-failed incomplete wait-billed-to-copy");
  recording.runs[0].stopped = true;
  EXPECT_EQ(exit_for(report_on(recording)), Exit::Ok);
  recording.setup.config.skip_us = 1e9;
  EXPECT_EQ(ids(report_on(recording)), "nothing-recorded");
}

TEST(TraceAnalysis, BenchIsGivenTheLoopsSizeTimeAndRate) {
  FakeProcess program;
  for (int i = 0; i < 20; ++i) {
    program.launch("conv", 25000);
    program.download(1, std::uint64_t{1920} * 1080, 100);
    program.pause(40000 - 25115);
  }
  const BenchConfig config = config_like_trace(program.report());
  EXPECT_EQ(config.shape.frame.area(), 1920U * 1080);
  EXPECT_EQ(config.inference_us, 25000);
  EXPECT_EQ(config.fps, 25);
}

TEST(RecordingFile, NoPrefixBlamesTheCopyForTheWait) {
  FakeProcess program;
  add_frames(program, 30);
  const std::string file = encode_recording(program.recording());
  EXPECT_EQ(encode_recording(decode_recording(file)), file);
  int analysed = 0;
  for (std::size_t length = file.find("conv"); length < file.size(); length += 3) {
    const TraceReport report = report_on(decode_recording(file.substr(0, length)));
    EXPECT_FALSE(report.complete);
    for (const LineTotals& line : report.results) {
      ASSERT_NEAR(line.split.ceiling_us(), 110.0 * static_cast<double>(line.calls), 1e-3) << length;
      ++analysed;
    }
  }
  EXPECT_GT(analysed, 500);
}

TEST(RecordingFile, DamageGivesAReportOrAnInputError) {
  FakeProcess program;
  add_frames(program, 12);
  const std::string file = encode_recording(program.recording());
  Random random(1);
  int refused = 0;
  const int trials = is_slow_build() ? 800 : 3000;
  for (int trial = 0; trial < trials; ++trial) {
    std::string damaged = file;
    for (int i = 0; i < 2; ++i) {
      damaged[file.size() - 1 - random.next() % (file.size() - file.find("conv"))] =
          static_cast<char>(random.next() % (trial % 2 == 0 ? 16 : 256));
    }
    std::optional<Recording> recording;
    try {
      recording = decode_recording(damaged);
    } catch (const InputError&) {
      ++refused;
      continue;
    }
    ASSERT_FALSE(render_text(Json::parse(to_json(report_on(*recording)).dump()), false).empty());
  }
  EXPECT_GT(refused, 100);
  EXPECT_LT(refused, trials - trials / 30);
}

}  // namespace
}  // namespace jx
