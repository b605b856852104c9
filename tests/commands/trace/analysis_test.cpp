#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "commands/bench/like_trace.hpp"
#include "core/model/target.hpp"
#include "support/expect.hpp"
#include "support/fake_process.hpp"
#include "support/report_text.hpp"

namespace jx {
namespace {

constexpr std::uint64_t kOtherStream = 0x1000;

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
  EXPECT_EQ(finding_ids_of(report), "wait-billed-to-copy");
  EXPECT_EQ(exit_for(report), Exit::Ok);
}

TEST(TraceAnalysis, CallsThatOverlapMakeNoFrameOfNegativeLength) {
  FakeProcess program;
  add_frames(program, 4);
  for (Call& call : program.calls) {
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
  EXPECT_EQ(finding_ids_of(report), "slow-frames wait-billed-to-copy");
  EXPECT_EQ(report.findings[0].line, 3);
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
  EXPECT_TRUE(contains(join(split(saved_text_of(report), '\n'), " "),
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
      program.calls.back().thread = 2;
      program.sync(1, helpers_stream);
      program.calls.back().kind = CallKind::SyncDevice;
    }
    return finding_ids_of(program.report());
  };
  EXPECT_EQ(findings(kLegacyStream), "");
  EXPECT_EQ(findings(kOtherStream), "device-wide-sync");
}

TEST(TraceAnalysis, AStoppedRunThatLostSecondsIsNotComplete) {
  FakeProcess program;
  add_frames(program, 400);
  program.ended = false;
  program.work.resize(60);
  program.run.stopped = true;
  EXPECT_FALSE(program.report().complete);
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
  EXPECT_EQ(finding_ids_of(pinned.report(traits_of(Target::Xavier))), "");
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
  EXPECT_TRUE(contains(saved_text_of(report), "was not timed"));
}

TEST(TraceAnalysis, LostRecordsAreCountedAndSilenceTheAdvice) {
  FakeProcess program;
  add_frames(program, 20);
  std::vector<Work>& work = program.work;
  work.erase(work.begin() + 9, work.begin() + 39);
  EXPECT_EQ(finding_ids_of(program.report()), "records-lost");
  EXPECT_EQ(program.report().runs[0].lost_records, 20U);
  EXPECT_EQ(exit_for(program.report()), Exit::NoVerdict);
  work.clear();
  EXPECT_EQ(program.report().runs[0].lost_records, 40U);
}

TEST(TraceAnalysis, TheOrderOfRecordsDoesNotMatter) {
  FakeProcess program;
  add_frames(program, 20);
  const std::string in_order = to_json(program.report()).dump();
  std::reverse(program.work.begin(), program.work.end());
  std::rotate(program.calls.begin(), program.calls.begin() + 17, program.calls.end());
  const std::string batches = encode_record(Tag::Calls, batch_of(program.calls)) +
                              encode_record(Tag::Works, batch_of(program.work)) +
                              encode_record(Tag::Note, Note{NoteKind::Ended});
  program.calls.clear();
  program.work.clear();
  program.ended = false;
  EXPECT_EQ(
      to_json(FakeProcess::report_on(program.recording_of(program.records() + batches))).dump(),
      in_order);
}

TEST(TraceAnalysis, OurOwnSignalIsNoFailureAndTheProgramsIs) {
  FakeProcess program;
  add_frames(program, 20);
  program.ended = false;
  program.run.signal = 9;
  EXPECT_EQ(exit_for(program.report()), Exit::RunFailed);
  EXPECT_EQ(finding_ids_of(program.report()), "program-failed incomplete wait-billed-to-copy");
  program.run.stopped = true;
  EXPECT_EQ(exit_for(program.report()), Exit::Ok);
  program.setup.config.skip_us = 1e9;
  EXPECT_EQ(finding_ids_of(program.report()), "nothing-recorded");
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

TEST(TraceAnalysis, BenchIsGivenEachCopyOfTheLoop) {
  FakeProcess program;
  for (int i = 0; i < 20; ++i) {
    program.upload(1, 24 * kMiB, 900);
    program.launch("conv", 2000);
    program.download(2, 16, 10);
    program.download(3, 4800, 10, MemoryKind::Pinned);
  }
  const BenchConfig config = config_like_trace(program.report());
  std::set<std::string> copies;
  for (const LoopCopies& one : config.downloads) {
    copies.insert(strf("{} {}x{} {}", one.line, one.count, one.bytes, one.is_pageable));
  }
  EXPECT_EQ(copies, (std::set<std::string>{"app.py:2 1x16 true", "app.py:3 1x4800 false"}));
  ASSERT_EQ(config.uploads.size(), 1U);
  EXPECT_EQ(config.upload_bytes, 24 * kMiB);
}

TEST(TraceAnalysis, AWaitNamesTheEngineAndAdviceSpeaksTheProgramsBinding) {
  for (const auto& [library, words] : std::map<std::string, std::string>{
           {"pycuda", "pycuda.driver.Event"},
           {"cuda", "cudart.cudaEventRecord"},
           {"onnxruntime", "io_binding"},
           {"libjetson-inference", "jetson_utils.cudaDeviceSynchronize"}}) {
    FakeProcess program;
    for (Site& site : program.sites) site.library = site.line == 4 ? "libnvinfer" : library;
    for (int i = 0; i < 20; ++i) {
      program.launch_from(4, "sm87_xmma_fprop_implicit_gemm", 2000);
      program.launch_from(4, "__myl_AddRelu_0x1f", 2000);
      program.launch_from(5, "argmax", 3000);
      program.download(6, kMiB, 100);
    }
    const Finding finding = program.report().findings.at(0);
    EXPECT_TRUE(contains(finding.message, "(the TensorRT engine enqueued at line 4 of app.py 5"));
    EXPECT_TRUE(contains(finding.message, "%, argmax 4"));
    EXPECT_TRUE(contains(finding.advice, words));
  }
}

TEST(TraceAnalysis, ALineThatBlocksInTensorRtIsAdvisedInTheTermsOfTheProgramsBuffers) {
  FakeProcess program;
  for (Site& site : program.sites) site.library = site.line == 4 ? "libnvinfer" : "torch";
  for (int i = 0; i < 20; ++i) {
    program.compute(2, 9000);
    program.upload(3, kMiB, 50);
    program.launch_from(4, "sm87_xmma_fprop_implicit_gemm", 2000);
    program.sync(4);
  }
  const Finding finding = program.report().findings.at(0);
  EXPECT_EQ(finding.id, "cpu-bound");
  EXPECT_TRUE(contains(finding.advice, "with torch on the GPU"));
}

TEST(TraceAnalysis, ALineThatUploadsAndDownloadsHasARowForEach) {
  FakeProcess program;
  program.upload(2, kMiB, 50);
  for (int i = 0; i < 21; ++i) {
    program.upload(1, 8 * kMiB, 400);
    program.launch("conv", 3000);
    program.download(1, kMiB, 50);
    program.download(2, 4, 2);
  }
  const TraceReport report = program.report();
  std::vector<std::string> rows;
  for (const LineTotals& row : report.results) {
    rows.push_back(row.id + " " + name_of(row.direction.value()) + " " +
                   std::to_string(row.bytes / row.calls));
  }
  EXPECT_EQ(join(rows, ", "),
            "app.py:1 to_host 1048576, app.py:1 (upload) to_device 8388608, app.py:2 to_host 4");
  EXPECT_EQ(report.results[2].startup_calls, 1U);
  EXPECT_EQ(report.runs[0].loop.value().marker, "app.py:1");
}

TEST(TraceAnalysis, TwoKernelsWithOneShortNameAreNotOneThatSlowsDown) {
  const auto findings = [](const char* second) {
    FakeProcess program;
    for (int i = 0; i < 180; ++i) {
      if (i >= 150) program.pause(15000);
      program.launch(i < 150 ? "_Z5layerILi1EEvv" : second, i < 150 ? 1000 : 2500);
      program.sync(1);
    }
    EXPECT_EQ(program.report().results.at(0).split.waited_for.at(0).name, "layer");
    return finding_ids_of(program.report());
  };
  EXPECT_EQ(findings("_Z5layerILi1EEvv"), "slower-after-idle");
  EXPECT_EQ(findings("_Z5layerILi2EEvv"), "");
}

TEST(TraceAnalysis, APrefetchIsTransferAndAHostFunctionIsWait) {
  for (const CallKind kind : {CallKind::Prefetch, CallKind::HostFunction}) {
    FakeProcess program;
    for (int i = 0; i < 21; ++i) {
      program.launch("conv", 3000);
      program.call(kind, "untimed", 0, 5);
      program.occupy(700);
      program.sync(1);
    }
    const Split each = per_call(program.report().results.at(0).split, 20);
    EXPECT_NEAR(each.wait_us, kind == CallKind::Prefetch ? 2995 : 3705, 1e-3);
    EXPECT_NEAR(each.transfer_us, kind == CallKind::Prefetch ? 710 : 0, 1e-3);
  }
}

TEST(TraceAnalysis, AFreeIsNotBilledForAHostFunctionThatNobodyWaitedFor) {
  FakeProcess program;
  program.call(CallKind::HostFunction, "cuLaunchHostFunc", 0, 5);
  program.pause(10000);
  for (int i = 0; i < 20; ++i) {
    program.pause(2000);
    program.call(CallKind::Free, "cuMemFreeHost", 1, 1400);
  }
  EXPECT_EQ(program.report().results.at(0).calls, 19U);
  EXPECT_EQ(program.report().results.at(0).split.wait_us, 0);
}

TEST(TraceAnalysis, ACallThatMayBlockWaitedOnlyIfTheWorkAheadEndedInIt) {
  for (const CallKind kind : {CallKind::Interop, CallKind::Attach, CallKind::ExternalWait,
                              CallKind::ExternalSignal, CallKind::Free}) {
    for (const bool waits : {true, false}) {
      FakeProcess program;
      for (int i = 0; i < 21; ++i) {
        program.launch("conv", 3000);
        program.call(kind, "mayBlock", 1, 300, waits).flags = call_flag::kMayBlock;
        program.sync(2);
      }
      const TraceReport report = program.report();
      const LineTotals& row = report.results.at(waits ? 0 : 1);
      EXPECT_EQ(row.id, "app.py:1");
      EXPECT_NEAR(row.split.wait_us / static_cast<double>(row.calls), waits ? 3000 : 0, 1e-3);
    }
  }
}

TEST(TraceAnalysis, OnlyAKernelsFirstLaunchCanWaitToLoadIt) {
  FakeProcess program;
  for (int i = 0; i < 2; ++i) {
    program.launch("long", 5000, kOtherStream);
    program.pause(5100);
    program.launch("fresh", 10);
    Call& launch = program.calls.back();
    launch.site = 1 + i;
    launch.start_ns -= 5000000;
    launch.length_ns += 5000000;
    program.sync(3);
  }
  const TraceReport report = program.report();
  ASSERT_EQ(report.results.size(), 2U);
  EXPECT_EQ(report.results[0].id, "app.py:1");
  EXPECT_NEAR(report.results[0].split.wait_us, 4900, 1e-3);
  EXPECT_EQ(report.results[0].split.waited_for.at(0).name, "long");
}

}  // namespace
}  // namespace jx
