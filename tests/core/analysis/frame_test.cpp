#include "base/format.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "support/expect.hpp"
#include "support/fake_process.hpp"
#include "support/report_text.hpp"
#include "support/slow_build.hpp"

namespace jx {
namespace {

LineCost cost_at(const LoopSummary& loop, int number) {
  for (const LineCost& line : loop.lines) {
    if (line.line == number) return line;
  }
  return {};
}

void infer(FakeProcess& program, std::uint64_t us) {
  program.launch_from(2, "conv", us);
  program.sync(3);
}

TEST(Frame, ItsLinesAddUpToItAndEachHasItsOwnTime) {
  Random random(15);
  for (int trial = 0; trial < (is_slow_build() ? 4 : 20); ++trial) {
    SCOPED_TRACE(trial);
    const auto some_us = [&] {
      return static_cast<unsigned>(random.between(0, 1) == 0 ? random.between(300, 1500)
                                                             : random.between(3000, 9000));
    };
    const std::array<unsigned, 5> us = {some_us(), some_us(), some_us(), some_us(), some_us()};
    FakeProcess program;
    for (int frame = 0; frame < 400; ++frame) {
      program.compute(1, us[0]);
      program.launch_from(2, "conv", us[1]);
      program.launch_from(3, "argmax", us[2]);
      program.download(4, kMiB, 100);
      program.compute(5, us[3]);
      program.sleep(6, us[4]);
    }
    const std::string recording = program.recording_of(program.records());
    for (const std::size_t round : {AnalysisOptions().round, std::size_t{256}}) {
      const LoopSummary loop = FakeProcess::report_on(recording, {round}).loops.at(0);
      Cost whole;
      for (const LineCost& line : loop.lines) whole += line;
      EXPECT_EQ(loop.frames, 399U);
      EXPECT_NEAR(whole.timer_us(), loop.frame_us(), 1e-2);
      EXPECT_NEAR(cost_at(loop, 2).gpu_us, us[1], 1e-3);
      EXPECT_NEAR(cost_at(loop, 3).gpu_us, us[2], 1e-3);
      EXPECT_NEAR(cost_at(loop, 4).gpu_copy_us, 100, 1e-3);
      EXPECT_NEAR(cost_at(loop, 4).wait_us, us[1] + us[2], 20);
      const double allowed_us = 0.02 * loop.frame_us() + 50;
      EXPECT_NEAR(cost_at(loop, 1).cpu_us, us[0], allowed_us);
      EXPECT_NEAR(cost_at(loop, 5).cpu_us, us[3], allowed_us);
      EXPECT_NEAR(cost_at(loop, 6).asleep_us, us[4], allowed_us);
    }
  }
}

TEST(Frame, AStretchWithNoSamplesIsNamedByItsEnds) {
  FakeProcess program;
  for (int frame = 0; frame < 20; ++frame) {
    infer(program, 1000);
    program.pause(7000);
  }
  const LineCost line = program.report().loops.at(0).lines.back();
  EXPECT_EQ(line.id, "between app.py:3 and 2");
  EXPECT_NEAR(line.timer_us(), 7000, 1e-3);
}

TEST(Frame, ACopyIsNotTheGpusCoresAtWork) {
  FakeProcess program;
  for (int frame = 0; frame < 20; ++frame) {
    program.launch_from(1, "conv", 500);
    program.download(2, 64 * kMiB, 9500);
  }
  const TraceReport report = program.report();
  EXPECT_EQ(report.loops.at(0).limit, Limit::Transfer);
  EXPECT_TRUE(contains(saved_text_of(report), "Kernels run 5% of the time and copies 95%"));
}

TEST(Frame, TheTimeRoundManySmallCopiesIsNoComputingUnlessItIsLong) {
  const auto is_cpu_bound = [](std::uint64_t between_us) {
    FakeProcess program;
    for (int frame = 0; frame < 20; ++frame) {
      infer(program, 100);
      for (int item = 0; item < 100; ++item) {
        program.compute(4, between_us);
        program.download(4, 4, 1);
      }
    }
    return contains(saved_text_of(program.report()), "cpu-bound:");
  };
  EXPECT_FALSE(is_cpu_bound(30));
  EXPECT_TRUE(is_cpu_bound(300));
}

TEST(Frame, ALibraryThatBlocksThreeTimesAtOneLineMakesOne) {
  FakeProcess program;
  program.sites[3] = program.sites[4] = program.sites[2];
  for (int frame = 0; frame < 90; ++frame) {
    for (const std::uint32_t site : {3, 4, 5}) {
      program.launch_from(site, "stage", 2000);
      program.sync(site);
    }
  }
  EXPECT_EQ(program.report().loops.at(0).frames, 89U);
}

/// Lines 1 to 3 are in a loop, and lines 4 and 5 in another inside it.
FakeProcess with_nested_loops() {
  FakeProcess program;
  for (std::size_t i = 0; i < 5; ++i) {
    program.sites[i].path[0].inner_loop = i < 3 ? 8 : 9;
    program.sites[i].path[0].outer_loop = i < 3 ? 0 : 8;
  }
  return program;
}

TEST(Frame, AFewTilesAreOneAndAVideosFramesAreMany) {
  const auto frames = [](int passes) {
    FakeProcess program = with_nested_loops();
    for (int image = 0; image < 30; ++image) {
      program.compute(1, 4000);
      for (int tile = 0; tile < passes; ++tile) {
        program.launch_from(4, "conv", 8000);
        program.sync(5);
      }
    }
    return program.report().loops.at(0).frames;
  };
  EXPECT_EQ(frames(4), 29U);
  EXPECT_EQ(frames(20), 599U);
}

TEST(Frame, ItEndsAtTheDetectorHoweverManyCropsFollow) {
  Random random(2);
  FakeProcess program = with_nested_loops();
  for (int image = 0; image < 50; ++image) {
    infer(program, 3000);
    for (int crop = random.between(0, 4); crop > 0; --crop) {
      program.launch_from(4, "classify", 4000);
      program.sync(5);
    }
  }
  EXPECT_NEAR(static_cast<double>(program.report().loops.at(0).frames), 48, 1);
}

TEST(Frame, AHeavyCallUnderAnIfDoesNotEndIt) {
  FakeProcess program = with_nested_loops();
  program.sites[0].path[0].is_conditional = true;
  for (int frame = 0; frame < 200; ++frame) {
    infer(program, 1000);
    if (frame % 10 == 9) program.download(1, kGiB, 50000);
  }
  EXPECT_EQ(program.report().loops.at(0).frames, 199U);
}

TEST(Frame, HiccupsInAFastLoopAreLateFrames) {
  FakeProcess program;
  for (int frame = 0; frame < 1000; ++frame) {
    infer(program, 100);
    if (frame % 40 == 39) program.compute(4, 20000);
  }
  EXPECT_EQ(program.report().loops.at(0).frames, 999U);
  EXPECT_EQ(finding_ids_of(program.report()), "slow-frames");
}

TEST(Frame, ALateFrameThatWaitsIsBlamedOnTheLineThatLaunchedTheWork) {
  FakeProcess program;
  for (int frame = 0; frame < 100; ++frame) {
    if (frame % 11 == 10) program.launch_from(1, "detector", 15000);
    program.launch_from(2, "tracker", 2000);
    program.sync(3);
  }
  const Finding finding = program.report().findings.at(0);
  EXPECT_EQ(finding.id, "slow-frames");
  EXPECT_EQ(finding.line, 1);
  EXPECT_TRUE(
      contains(finding.message, "app.py:1 gives the GPU 15.0 ms more work, which app.py:3 waits"));
}

TEST(Frame, AnEarlyGapEndsTheWarmUpAndALateOneIsAStall) {
  const auto with_gap_at = [](int stalled) {
    FakeProcess program;
    for (int frame = 0; frame < 100; ++frame) {
      if (frame == stalled) program.sleep(5, 8000000);
      program.launch_from(1, "conv", 3000);
      program.download(2, kMiB, 50);
    }
    return program.report();
  };
  EXPECT_EQ(with_gap_at(15).loops.at(0).frames, 84U);
  EXPECT_EQ(finding_ids_of(with_gap_at(15)), "wait-billed-to-copy");
  EXPECT_EQ(finding_ids_of(with_gap_at(60)), "slow-frames wait-billed-to-copy");
  EXPECT_EQ(with_gap_at(60).findings[0].line, 5);
  EXPECT_NEAR(with_gap_at(60).loops.at(0).worst_frame.value().length_us, 8003065, 1);
}

TEST(Frame, TwoProcessesAreTwoLoops) {
  std::array<FakeProcess, 2> programs;
  for (int frame = 0; frame < 60; ++frame) infer(programs[0], 9985);
  for (int frame = 0; frame < 30; ++frame) infer(programs[1], 19985);
  const TraceReport report = FakeProcess::report_on(
      programs[0].recording_of(programs[0].records() + programs[1].records()));
  ASSERT_EQ(report.loops.size(), 2U);
  EXPECT_NEAR(report.loops[0].fps + report.loops[1].fps, 150, 1e-6);
}

TEST(Frame, ACallbackOnAPoolIsOneLoopThatWaitsForInput) {
  FakeProcess program;
  for (Site& site : program.sites) site.text = site.path[0].text = "a line in no loop";
  for (std::uint32_t frame = 0; frame < 60; ++frame) {
    program.thread = 1 + frame % 4;
    infer(program, 4985);
    program.pause(15000);
  }
  const TraceReport report = program.report();
  ASSERT_EQ(report.loops.size(), 1U);
  EXPECT_EQ(report.loops[0].threads, 4U);
  EXPECT_EQ(report.loops[0].limit, Limit::Input);
  EXPECT_NEAR(report.loops[0].headroom_fps.value(), 200, 1);
}

TEST(Frame, AClockSetsThePaceAndASleepOfOneLengthDoesNot) {
  const auto limit = [](bool keeps_time) {
    Random random(1);
    FakeProcess program;
    for (int frame = 0; frame < 300; ++frame) {
      const auto us = static_cast<unsigned>(random.between(19000, 21000));
      infer(program, us);
      program.sleep(4, keeps_time ? 30000 - us : 10000);
    }
    return program.report().loops.at(0).limit;
  };
  EXPECT_EQ(limit(true), Limit::Input);
  EXPECT_EQ(limit(false), Limit::Gpu);
}

TEST(Frame, OneLongSleepSetsNoPaceAndOneThatRecursDoes) {
  const auto limit_with_sleep_each = [](int frames) {
    FakeProcess program;
    for (int frame = 1; frame < 100; ++frame) {
      infer(program, 2000);
      if (frame % frames == 0) program.sleep(4, 400000);
    }
    return program.report().loops.at(0).limit;
  };
  EXPECT_EQ(limit_with_sleep_each(60), Limit::Gpu);
  EXPECT_EQ(limit_with_sleep_each(25), Limit::Input);
}

TEST(Frame, KernelsThatHardlyRunAreNotRoundedToNone) {
  FakeProcess program;
  for (int frame = 0; frame < 20; ++frame) {
    infer(program, 10);
    program.compute(4, 9000);
  }
  EXPECT_TRUE(contains(saved_text_of(program.report()), "Kernels run under 1% of the time"));
}

TEST(Frame, ARangeHasBothFiguresAndCanEndIt) {
  FakeProcess program;
  for (int frame = 0; frame < 40; ++frame) {
    program.in_range("both cameras", [&] {
      program.in_range("launch", [&] { program.launch_from(2, "conv", 3000); });
      program.sync(3);
      infer(program, 3000);
    });
  }
  EXPECT_EQ(program.report().loops.at(0).frames, 79U);
  program.setup.config.frame_end = "both cameras";
  const LoopSummary loop = program.report().loops.at(0);
  EXPECT_EQ(loop.frames, 39U);
  ASSERT_EQ(loop.ranges.size(), 2U);
  EXPECT_NEAR(loop.ranges[0].gpu_us, 6000, 1e-3);
  EXPECT_NEAR(loop.ranges[1].timer_us, 5, 1e-3);
  EXPECT_NEAR(loop.ranges[1].gpu_us, 3000, 1e-3);
}

TEST(Frame, TheTextNamesAnEnginesSlowLayerAndOneOfTheRangesRoundIt) {
  FakeProcess program;
  const auto layers = [&] {
    for (const std::uint64_t us : {100, 200, 300, 400, 5000})
      program.in_range(strf("layer{}", us), [&] { program.launch_from(2, "conv", us); });
  };
  for (int frame = 0; frame < 40; ++frame) {
    program.in_range("enqueue", [&] { program.in_range("execute", layers); });
    program.sync(3);
  }
  const TraceReport report = program.report();
  const std::string text = saved_text_of(report);
  EXPECT_EQ(report.loops.at(0).ranges.size(), 7U);
  EXPECT_NE(contains(text, "range enqueue"), contains(text, "range execute"));
  EXPECT_TRUE(contains(text, "range layer5000"));
  EXPECT_FALSE(contains(text, "range layer100"));
}

TEST(Frame, TheFirstIsWholeWhereFramesEndAtTheirUpload) {
  const auto first_frame_us = [](bool uploads_first) {
    FakeProcess program;
    for (int frame = 0; frame < 40; ++frame) {
      if (uploads_first) program.upload(1, kMiB, 800);
      program.launch_from(2, "conv", 100);
      program.compute(3, frame == 0 ? 50000 : 2000);
      if (!uploads_first) program.upload(4, kMiB, 800);
    }
    return program.report().runs.at(0).loop.value().first_frame_us;
  };
  EXPECT_NEAR(first_frame_us(true), 51000, 1000);
  EXPECT_NEAR(first_frame_us(false), 51000, 1000);
}

TEST(Frame, EveryFigureIsOverAllTheRuns) {
  std::array<FakeProcess, 2> runs;
  for (int frame = 0; frame < 21; ++frame) infer(runs[0], 985);
  for (int frame = 0; frame < 61; ++frame) infer(runs[1], 2985);
  runs[0].setup.config.runs = 2;
  const LoopSummary loop =
      FakeProcess::report_on(runs[0].recording_of(runs[0].records() +
                                                  encode_record(Tag::Run, RecordedRun()) +
                                                  runs[1].records()))
          .loops.at(0);
  EXPECT_EQ(loop.frames, 80U);
  EXPECT_NEAR(loop.fps, 400, 1e-6);
  EXPECT_NEAR(cost_at(loop, 2).gpu_us, 2485, 1e-3);
  EXPECT_NEAR(loop.usual_frame.value().length_us, 3000, 1e-2);
}

TEST(Frame, ABoardsSettingsComeFirstAndItsTemperatureLast) {
  FakeProcess program;
  for (int frame = 0; frame < 20; ++frame) {
    program.compute(1, 9000);
    infer(program, 1000);
  }
  Machine& machine = program.setup.machine;
  machine.board.power_mode = PowerMode{1, "5W"};
  machine.board.faster_power_mode = PowerMode{0, "MAXN"};
  machine.board.clocks_locked = false;
  machine.conditions.emplace().temperature = {30, 60};
  const TraceReport report = program.report();
  EXPECT_EQ(finding_ids_of(report), "power-mode clocks-not-locked cpu-bound temperature-moved");
  const std::string text = saved_text_of(report);
  EXPECT_TRUE(starts_with(text, "The board is in power mode 5W"));
  EXPECT_GT(text.find("The temperature moved"), text.find("Traced on"));
}

TEST(Frame, TheLiveCountIsTheReportsHoweverLongTheRun) {
  FakeProcess program;
  for (int layer = 0; layer < 200; ++layer) program.upload(1, kMiB, 50);
  const int frames = is_slow_build() ? 300 : 25000;
  for (int frame = 0; frame < frames; ++frame) infer(program, 985);
  RecordedProcess process;
  process.sites.insert(process.sites.end(), program.sites.begin(), program.sites.end());
  FrameCounter counter({});
  for (const Call& call : program.calls) {
    counter.add(process, 0, call);
    if (call.correlation == 200) {
      EXPECT_EQ(counter.count().frames, 0U) << "loading is no loop";
    }
  }
  EXPECT_EQ(counter.count().frames, frames - 1);
  EXPECT_NEAR(counter.count().fps, 1000, 1e-6);
}

}  // namespace
}  // namespace jx
