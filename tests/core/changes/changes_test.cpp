// Each prediction is set against the traced rate of a program that has the change made by hand.

#include <cmath>

#include "base/random.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "core/changes/predictor.hpp"
#include "support/expect.hpp"
#include "support/fake_process.hpp"
#include "support/report_text.hpp"
#include "support/slow_build.hpp"

namespace jx {
namespace {

constexpr std::uint64_t kMaskBytes = 8 * kMiB;
constexpr std::uint64_t kPinnedUs = 200;

/// The calls cost what they do in a FakeProcess, with the tracer or without it.
MeasuredCosts free_tracer(double pageable_us = 1000) {
  const CallCosts calls{5, 5, 5, 15, 5, 5, 2, 2};
  MeasuredCosts costs{TracerCosts{calls, calls, 5, 2}, {}, 0, {}};
  costs.copies = {{Direction::ToHost, kMaskBytes, pageable_us + 10, kPinnedUs + 10, 0, 0},
                  {Direction::ToHost, kMaskBytes / 8, pageable_us / 8 + 10, kPinnedUs / 8.0, 0, 0}};
  return costs;
}

template <class Frame>
FakeProcess looping(Frame frame, int frames = 60) {
  FakeProcess program;
  program.setup.costs = free_tracer();
  for (int number = 0; number < frames; ++number) frame(program, static_cast<Id>(number));
  return program;
}

std::string ids_of_changes(const TraceReport& report, bool are_worthwhile = true) {
  std::vector<std::string> ids;
  for (const PredictedChange& change : report.changes) {
    if (change.is_worthwhile == are_worthwhile) ids.push_back(change.id);
  }
  return join(ids, " ");
}

PredictedChange change_in(const TraceReport& report, const std::string& id) {
  for (const PredictedChange& change : report.changes) {
    if (change.id == id) return change;
  }
  ADD_FAILURE() << "no " << id << " in\n" << saved_text_of(report);
  return {};
}

std::string flowing_text_of(const TraceReport& report) {
  std::vector<std::string> lines = split(saved_text_of(report), '\n');
  for (std::string& line : lines) line = trim(line);
  return join(lines, " ");
}

/// A pipeline with every fault, less those that `made` names.
struct Pipeline {
  std::uint64_t before_us = 5000;
  std::uint64_t network_us = 8000;
  std::uint64_t between_us = 1200;
  std::uint64_t allocating_us = 300;
  std::uint64_t pageable_us = 1000;

  FakeProcess with(const std::string& made) const {
    const auto has = [&](const char* id) { return made.find(id) != std::string::npos; };
    const std::uint64_t slowness = has("faster-gpu") ? 1 : 2;
    const std::uint64_t narrowing = has("narrower-result") ? 8 : 1;
    FakeProcess fake = looping([&](FakeProcess& program, Id frame) {
      if (!has("faster-line")) program.compute(1, before_us);
      if (!has("allocate-once")) program.call(CallKind::Allocate, "cuMemAlloc", 2, allocating_us);
      program.launch_from(3, "conv", network_us / 2 * slowness);
      if (!has("drop-sync")) program.sync(4);
      program.compute(5, between_us);
      program.launch_from(6, "reduce_kernel<ArgMaxOps>", network_us / 8 * slowness);
      if (has("overlap")) {
        program.download_before(4 + 4 * (frame % 2), 7, kMaskBytes, kPinnedUs / narrowing);
        program.sync_event(8 - 4 * (frame % 2), 7);
      } else if (has("pin")) {
        program.download(7, kMaskBytes, kPinnedUs / narrowing, MemoryKind::Pinned);
      } else {
        program.download(7, kMaskBytes / narrowing, pageable_us / narrowing);
      }
      if (!has("allocate-once")) program.call(CallKind::Free, "cuMemFree", 8, allocating_us, true);
    });
    fake.setup.costs = free_tracer(static_cast<double>(pageable_us));
    return fake;
  }
};

TEST(Changes, EachGivesTheRateOfTheSameChangeMadeByHand) {
  Random random(18);
  std::set<std::string> seen;
  for (int trial = 0; trial < (is_slow_build() ? 2 : 10); ++trial) {
    const auto us = [&](int low, int high) {
      return static_cast<std::uint64_t>(random.between(low, high));
    };
    const Pipeline pipeline{us(5000, 12000), us(500, 20000), us(700, 3000), us(20, 900),
                            us(300, 4000)};
    const TraceReport report = pipeline.with("").report();
    SCOPED_TRACE(saved_text_of(report));
    const double fps = report.loops.at(0).fps;
    EXPECT_NEAR(report.prediction.value().replayed_fps.value(), fps, 0.001 * fps);
    double better_fps = HUGE_VAL;
    for (const PredictedChange& change : report.changes) {
      const double made_fps = pipeline.with(change.id).report().loops.at(0).fps;
      EXPECT_NEAR(change.fps, made_fps, 0.03 * made_fps) << change.id;
      EXPECT_LT(change.fps_low, change.fps);
      EXPECT_GT(change.fps_high, change.fps);
      EXPECT_EQ(change.is_worthwhile, change.fps > 1.05 * fps);
      EXPECT_LE(change.fps, std::exchange(better_fps, change.fps));
      seen.insert(change.id);
    }
    if (const auto& together = report.prediction->together) {
      const double made_fps = pipeline.with(join(together->ids, " ")).report().loops.at(0).fps;
      EXPECT_NEAR(together->fps, made_fps, 0.03 * made_fps);
      seen.insert("together");
    }
  }
  EXPECT_EQ(join({seen.begin(), seen.end()}, " "),
            "allocate-once drop-sync faster-gpu faster-line narrower-result overlap pin together");
}

TEST(Changes, TheRangeIsWiderWhereTheCpuIsTheLimit) {
  const auto reach = [](const Pipeline& pipeline) {
    const PredictedChange change = change_in(pipeline.with("").report(), "pin");
    return change.fps_high / change.fps;
  };
  EXPECT_GT(reach({50000, 500}), 1.15);
  EXPECT_LT(reach({500, 50000}), 1.04);
}

TEST(Changes, EachHasItsLineItsHazardAndWhatStandsInItsWay) {
  const TraceReport report = Pipeline().with("").report();
  const PredictedChange overlap = change_in(report, "overlap");
  EXPECT_EQ(overlap.file, "app.py");
  EXPECT_EQ(overlap.line, 7);
  EXPECT_EQ(join(overlap.obstacles, ""), "The GPU is still waited for at app.py:4 and app.py:8.");
  EXPECT_TRUE(contains(overlap.hazard, "one frame of latency"));
  EXPECT_TRUE(contains(overlap.example.at(0), "non_blocking=True"));
  EXPECT_EQ(change_in(report, "faster-line").line, 1);
  EXPECT_EQ(change_in(report, "drop-sync").line, 4);
  EXPECT_EQ(report.prediction->together.value().limit, Limit::Gpu);
  EXPECT_TRUE(contains(flowing_text_of(report), "and then the GPU is the limit."));
}

TEST(Changes, ExamplesAreInTheProgramsFrameworkEvenWhereItBlocksInTensorRt) {
  for (const auto& [library, words] :
       std::map<std::string, std::string>{{"torch", "torch.empty"},
                                          {"cupy", "cupy.empty"},
                                          {"pycuda", "cuda.mem_alloc"},
                                          {"cuda", "cudart.cudaMalloc"},
                                          {"onnxruntime", "OrtValue"},
                                          {"jetson_utils", "cudaAllocMapped"},
                                          {"libnvinfer", "cudaMalloc(&buffer"}}) {
    FakeProcess program = Pipeline().with("");
    for (Site& site : program.sites) site.library = site.line == 4 ? "libnvinfer" : library;
    const TraceReport report = program.report();
    ASSERT_EQ(report.results.at(0).library, "libnvinfer");
    EXPECT_TRUE(contains(change_in(report, "allocate-once").example.at(0), words));
    for (const PredictedChange& change : report.changes) {
      const bool is_cpp = join(change.example, "\n").find("   // ") != std::string::npos;
      EXPECT_TRUE(!is_cpp || library == "libnvinfer") << library << ", " << change.id;
    }
  }
}

TEST(Changes, ALoopThatAlreadyOverlapsIsNotToldTo) {
  const TraceReport report = Pipeline().with("overlap drop-sync allocate-once").report();
  EXPECT_EQ(ids_of_changes(report), "faster-gpu");
  EXPECT_EQ(ids_of_changes(report, false), "narrower-result");
}

void infer_and_download(FakeProcess& program, std::uint64_t network_us) {
  program.launch_from(2, "conv", network_us);
  program.download(3, kMaskBytes, 1000);
}

TEST(Changes, OverlapNamesEachWaitThatItReplacesAndKeepsOneWithComputingBehindIt) {
  const auto overlap_with = [](std::uint64_t computing_us) {
    return change_in(looping([=](FakeProcess& program, Id) {
                       program.launch_from(2, "conv", 6000);
                       program.sync(3);
                       program.compute(4, computing_us);
                       program.launch_from(5, "resize", 100);
                       program.download(6, kMaskBytes, 1000);
                     }).report(),
                     "overlap");
  };
  EXPECT_TRUE(contains(overlap_with(0).what, "at app.py:6 and app.py:3,"));
  const PredictedChange overlap = overlap_with(5000);
  EXPECT_NEAR(1e6 / overlap.fps, 6000 + 5000 + 100 + kPinnedUs, 100);
  EXPECT_EQ(join(overlap.obstacles, ""), "The GPU is still waited for at app.py:3.");
}

TEST(Changes, OverlapGivesTheGpusRateWhereAFrameEndsInTheMiddleOfItsResult) {
  for (const bool ends_with_sync : {true, false}) {
    const TraceReport report = looping([=](FakeProcess& program, Id) {
                                 program.compute(1, 3000);
                                 infer_and_download(program, 6000);
                                 ends_with_sync ? program.sync(4) : program.download(4, 16, 2);
                               }).report();
    ASSERT_EQ(report.runs.at(0).loop.value().marker, "app.py:3");
    EXPECT_NEAR(1e6 / change_in(report, "overlap").fps, 6000 + kPinnedUs, 50);
  }
}

TEST(Changes, OfTwoDownloadsNeitherIsTakenForTheLastKernelsFloats) {
  for (const bool has_second : {false, true}) {
    const TraceReport report = looping([=](FakeProcess& program, Id) {
                                 program.launch_from(2, "cupy_add__float32_float32_float32", 1000);
                                 program.download(3, kMaskBytes, 1000);
                                 if (has_second) program.download(4, 16 * kKiB, 20);
                               }).report();
    EXPECT_EQ(contains(flowing_text_of(report), "download bytes at app.py:3"), !has_second);
  }
}

TEST(Changes, PinningBehindALongNetworkIsNotWorthMaking) {
  const TraceReport report =
      looping([](FakeProcess& program, Id) { infer_and_download(program, 40000); }).report();
  EXPECT_FALSE(change_in(report, "pin").is_worthwhile);
  EXPECT_TRUE(contains(flowing_text_of(report), "; pin the download at app.py:3 (+1%)."));
}

TEST(Changes, PinIncludesTheCpusReadAndIsNotOfferedForANanosDownload) {
  FakeProcess fake = looping([](FakeProcess& program, Id) { infer_and_download(program, 1000); });
  EXPECT_NEAR(1e6 / change_in(fake.report(), "pin").fps, 1215, 10);
  fake.setup.costs->copies[0].pinned_cpu_us = 3000;
  EXPECT_NEAR(1e6 / change_in(fake.report(), "pin").fps, 4215, 10);
  const TraceReport nano = fake.report(DeviceTraits{53, true});
  EXPECT_FALSE(contains(ids_of_changes(nano) + ids_of_changes(nano, false), "pin"));
  EXPECT_TRUE(contains(join(change_in(nano, "overlap").obstacles, ""), "uncached"));
}

void launch_many(FakeProcess& program, std::uint32_t line) {
  for (int i = 0; i < 50; ++i) {
    program.pause(20);
    program.launch_from(line, "layer", 6);
  }
}

FakeProcess launch_bound() {
  return looping([](FakeProcess& program, Id) {
    launch_many(program, 2);
    program.download(3, 4, 2);
    launch_many(program, 4);
    program.download(5, 4, 2);
  });
}

TEST(Changes, AGraphLeavesTheKernelsAndEndsAtASync) {
  const PredictedChange graph = change_in(launch_bound().report(), "graph");
  EXPECT_NEAR(1e6 / graph.fps, 100 * 6 + 2 * 40, 50);
  EXPECT_TRUE(contains(graph.what, "the 100 launches"));
  EXPECT_EQ(
      graph.obstacles,
      std::vector<std::string>{
          "A graph cannot be captured across the sync or copy at app.py:3, so one ends there."});
}

TEST(Changes, ASureGainOfAnUnsureSizeIsRankedByItsLeastAndHasItsCode) {
  FakeProcess fake = launch_bound();
  const double fps = change_in(fake.report(), "graph").fps;
  fake.setup.costs->calls->untraced.graph_kernel_us = 30;
  fake.setup.costs->calls->recorded_kernel_us = 34;
  const TraceReport report = fake.report();
  const UnpredictedChange graph = report.prediction.value().unpredicted.at(0);
  EXPECT_GT(graph.at_least_fps.value(), report.loops[0].fps);
  EXPECT_LT(*graph.at_least_fps, fps);
  const std::string text = flowing_text_of(report);
  EXPECT_TRUE(contains(text, "if the input keeps up: At least "));
  EXPECT_TRUE(contains(text, "graph.replay()"));
}

TEST(Changes, AGpuClockThatIsOffChangesLittle) {
  const double fps = change_in(launch_bound().report(), "graph").fps;
  FakeProcess late = launch_bound();
  for (Work& work : late.work) work.start_ns += 80000;
  EXPECT_NEAR(change_in(late.report(), "graph").fps, fps, 0.04 * fps);
}

TEST(Changes, AHostThatDriftsDoesNotMoveAGraphsRate) {
  Random random(3);
  std::uint64_t pause_us = 0;
  const FakeProcess fake = looping(
      [&](FakeProcess& program, Id frame) {
        if (frame % 20 == 0) pause_us = static_cast<std::uint64_t>(random.between(10, 30));
        for (int i = 0; i < 100; ++i) {
          program.pause(pause_us);
          program.launch_from(2, "layer", 6);
        }
        program.download(3, 4, 2);
      },
      400);
  EXPECT_EQ(change_in(fake.report(), "graph").what,
            "replay the 100 launches at app.py:2 as a CUDA graph");
}

TEST(Changes, EventsCannotTellWhatAGraphWouldLeave) {
  FakeProcess fake = launch_bound();
  fake.setup.config.way = Way::Proxy;
  std::vector<Work> groups;
  for (const Work& work : fake.work) {
    if (work.kind == WorkKind::Kernel && !groups.empty() &&
        groups.back().kind == WorkKind::Kernel) {
      groups.back().length_ns = work.end_ns() - groups.back().start_ns;
      fake.calls[work.correlation - 1].flags |= call_flag::kTimedWithEarlier;
    } else {
      groups.push_back(work);
    }
  }
  fake.work = groups;
  const RatePrediction prediction = fake.report().prediction.value();
  EXPECT_EQ(prediction.unpredicted.at(0).id, "graph");
  EXPECT_TRUE(contains(prediction.unpredicted[0].why, "--inject driver"));
}

TEST(Changes, TheMeasuredOverheadIsTakenOut) {
  FakeProcess fake = launch_bound();
  const double traced_us = fake.report().loops.at(0).frame_us();
  EXPECT_NEAR(1e6 / fake.report().prediction->untraced.value().fps, traced_us, 1);
  fake.setup.costs->calls->traced.launch_us += 3;
  EXPECT_NEAR(1e6 / fake.report().prediction->untraced.value().fps, traced_us - 100 * 3, 15);
}

TEST(Changes, NoLaunchIsTakenToBeMuchQuickerThanABareOne) {
  FakeProcess fake = looping([](FakeProcess& program, Id) {
    for (int i = 0; i < 100; ++i) program.launch_from(2, "layer", 1);
    program.sync(3);
  });
  fake.setup.costs->calls->traced.launch_us += 3;
  const TraceReport report = fake.report();
  const double traced_us = report.loops.at(0).frame_us();
  EXPECT_NEAR(1e6 / report.prediction->untraced.value().fps, 0.9 * traced_us, 0.02 * traced_us);
}

TEST(Changes, SmallCopiesBecomeOne) {
  const auto reading = [](int copies) {
    return looping([=](FakeProcess& program, Id) {
             program.launch_from(2, "conv", 1000);
             for (int i = 0; i < copies; ++i) {
               program.pause(10);
               program.download(3, 4, 2);
             }
           })
        .report();
  };
  const double made_fps = reading(1).loops.at(0).fps;
  const PredictedChange change = change_in(reading(40), "batch-copies");
  EXPECT_NEAR(change.fps, made_fps, 0.04 * made_fps);
  EXPECT_EQ(change.what, "make the 40 small downloads at app.py:3 one");
}

/// Two threads each launch a kernel of 2 ms, which is behind the other's, and wait for it.
TraceReport report_on_one_stream(std::uint64_t kernels_threads) {
  FakeProcess fake = looping(
      [](FakeProcess& program, Id frame) {
        program.thread = frame % 2 == 0 ? 1 : 2;
        program.launch_from(2, "conv", 2000);
        program.sync(3);
      },
      120);
  for (std::size_t i = 0; i < fake.work.size(); ++i) {
    fake.work[i].size = kernels_threads;
    fake.work[i].start_ns = 2000000 * (i + 1);
    fake.calls[2 * i].start_ns = 2000000 * i + 20000;
    fake.calls[2 * i + 1].start_ns = 2000000 * i + 30000;
    fake.calls[2 * i + 1].length_ns = 4000000 - 20000;
  }
  DeviceTraits device;
  device.multiprocessors = 16;
  return fake.report(device);
}

TEST(Changes, OwnStreamsHaveAFigureOnlyIfTheKernelsLeaveRoom) {
  EXPECT_NEAR(change_in(report_on_one_stream(256), "own-stream").fps, 495, 10);
  const RatePrediction prediction = report_on_one_stream(1000000).prediction.value();
  EXPECT_EQ(prediction.unpredicted.at(0).id, "own-stream");
}

TEST(Changes, NothingIsPromisedPastACamerasRate) {
  const TraceReport report = looping([](FakeProcess& program, Id) {
                               program.sleep(1, 30000);
                               infer_and_download(program, 2000);
                             }).report();
  for (const PredictedChange& change : report.changes)
    EXPECT_LE(change.fps_high, report.loops.at(0).fps);
  const PredictedChange pin = change_in(report, "pin");
  EXPECT_NEAR(pin.headroom_fps.value(), 1e6 / 2215, 5);
  EXPECT_NEAR(pin.latency_us.value(), 2215, 20);
  EXPECT_TRUE(contains(flowing_text_of(report), "not this one's (only adds latency)."));
}

TEST(Changes, UnlockedClocksAreSaidAboveTheList) {
  FakeProcess fake = Pipeline().with("");
  const std::string said = "will move as the load does, and these rates with them. Now ";
  EXPECT_FALSE(contains(flowing_text_of(fake.report()), said));
  fake.setup.machine.board.clocks_locked = false;
  EXPECT_TRUE(contains(flowing_text_of(fake.report()), said));
}

std::string why_no_changes(const FakeProcess& fake) {
  const TraceReport report = fake.report();
  EXPECT_TRUE(report.changes.empty());
  EXPECT_TRUE(contains(flowing_text_of(report), "No rates are predicted."));
  return report.prediction.value().why_none.value_or("");
}

TEST(Changes, WorkThatWeCannotSeeGetsNoPrediction) {
  EXPECT_TRUE(contains(why_no_changes(looping([](FakeProcess& program, Id) {
                         program.launch_from(2, "conv", 1000);
                         program.occupy(20000);
                         program.sync(3);
                       })),
                       "cannot see"));
}

TEST(Changes, AReplayThatMissesTheTracedRatePredictsNothing) {
  // Each hole is too short to be called work that we cannot see.
  EXPECT_TRUE(contains(why_no_changes(looping([](FakeProcess& program, Id) {
                         for (int i = 0; i < 3; ++i) {
                           program.launch_from(2, "conv", 1000);
                           program.occupy(450);
                         }
                         program.launch_from(2, "conv", 1000);
                         program.sync(3);
                       })),
                       "over 5% off"));
}

TEST(Changes, CostsAreWantedOnlyWhereTheyMatter) {
  const auto wanted_by = [](const FakeProcess& fake) {
    RecordingReader reader;
    feed(fake.recording_of(fake.records()), reader);
    reader.end_run();
    return RatePredictor(reader.analyser.finish()).wanted_costs();
  };
  EXPECT_FALSE(wanted_by(Pipeline().with("pin narrower-result overlap")).calls);
  EXPECT_FALSE(wanted_by(looping([](FakeProcess& program, Id) {
                 infer_and_download(program, 400000);
               })).any());
  EXPECT_TRUE(wanted_by(launch_bound()).calls);
  const WantedCosts wanted = wanted_by(Pipeline().with(""));
  ASSERT_EQ(wanted.copies.size(), 2U);
  EXPECT_EQ(wanted.copies[0].bytes, kMaskBytes);
  EXPECT_EQ(wanted.copies[1].bytes, kMaskBytes / 8);
}

TEST(Changes, OneThatNeedsAMissingCostHasNoFigure) {
  FakeProcess fake = looping([](FakeProcess& program, Id) { infer_and_download(program, 300); });
  fake.setup.costs = MeasuredCosts{{}, {}, 0, "there was no time."};
  const std::string text = flowing_text_of(fake.report());
  EXPECT_TRUE(contains(text, "were not measured: there was no time."));
  EXPECT_TRUE(
      contains(text, "No figure for pin: pin the download at app.py:3. Its rate depends on costs"));
}

TEST(Changes, RareLongFramesCountAndTheExcerptsStayFew) {
  const auto saving = [](bool is_pinned) {
    return looping(
        [=](FakeProcess& program, Id frame) {
          program.launch_from(2, "conv", 1000);
          program.download(3, kMaskBytes, is_pinned ? kPinnedUs : 1000,
                           is_pinned ? MemoryKind::Pinned : MemoryKind::Pageable);
          if (frame % 397 == 300) program.compute(4, 300000);
        },
        4000);
  };
  const FakeProcess fake = saving(false);
  const double made_fps = saving(true).report().loops.at(0).fps;
  for (const std::size_t round : {AnalysisOptions().round, std::size_t{512}}) {
    RecordingReader reader({round});
    feed(fake.recording_of(fake.records()), reader);
    reader.end_run();
    EXPECT_NEAR(change_in(report_on_trace(reader), "pin").fps, made_fps, 0.03 * made_fps);
    for (const ExcerptGroup& group : reader.analyser.finish().main_loop.excerpts.groups)
      EXPECT_LE(group.kept().size(), 16U);
  }
}

}  // namespace
}  // namespace jx
