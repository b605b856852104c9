#include "commands/bench/bench.hpp"

#include "base/text.hpp"
#include "support/expect.hpp"
#include "support/fake_pipeline.hpp"
#include "support/report_text.hpp"

namespace jx {
namespace {

class Bench : public testing::Test {
 protected:
  Bench() {
    request_.config = FakePipeline::config({"pageable", "pinned", "mapped", "system"});
    request_.config.runs = 3;
    request_.config.run_us = 300e3;
    pipeline_.behaviours["pageable"].transfer_us = 300;
    workers_.prepare = [](const BenchRequest& /*request*/) {
      const DeviceTraits orin{87, true, true, true, true, false, false};
      return Preparation{{"Orin", "12.6", "12.6", orin}, CalibratedNetwork{{24, 60}, 40e3}};
    };
    workers_.run = [this](const BenchRequest& request) {
      requests_.push_back(request);
      if (request.run_index == failing_run_) throw Error(failure_, "it broke");
      return Json::parse(to_json(measure_run(pipeline_, Verifier(pipeline_, request.config.shape),
                                             request.config, remaining_routes(request), 0,
                                             FakePipeline::hooks()))
                             .dump_line())
          .as<RunResult>();
    };
  }

  BenchOutcome run() const { return run_bench(request_, workers_, Board{}); }

  static std::string text_of(const BenchOutcome& outcome) { return saved_text_of(outcome.report); }

  FakePipeline pipeline_;
  BenchRequest request_;
  BenchWorkers workers_;
  std::vector<BenchRequest> requests_;
  int failing_run_ = -1;
  Exit failure_ = Exit::RunFailed;
};

TEST_F(Bench, SplitsTheCallAndRanksWithTies) {
  const BenchOutcome outcome = run();
  EXPECT_EQ(outcome.exit, Exit::Ok);
  const std::vector<BenchRow>& rows = outcome.report.results;
  const Blocking& blocking = rows[0].attribution.value().blocking;
  EXPECT_EQ(blocking.split.wait_us, 40115);
  EXPECT_EQ(blocking.split.transfer_us, 300);
  EXPECT_EQ(blocking.split.overhead_us, 4);
  EXPECT_EQ(blocking.call_us - blocking.after_sync_us, blocking.split.wait_us);
  EXPECT_EQ(rows[0].ranking.value().rank, 3);
  EXPECT_EQ(rows[0].runs.size(), 3U);
  EXPECT_EQ(rows[3].status, RowStatus::Unsupported);

  const std::string text = text_of(outcome);
  EXPECT_TRUE(starts_with(text, "A CPU timer bills 40.4 ms to the pageable copy")) << text;
  EXPECT_TRUE(contains(text, "at most 304 us"));
  EXPECT_TRUE(contains(text, "1=  pinned"));
  EXPECT_TRUE(contains(text, "synchronise"));
  EXPECT_FALSE(contains(text, "discrete"));
}

TEST_F(Bench, EveryRunReusesTheCalibrationAndOnlyTheFirstSavesTheMask) {
  request_.mask_path = "mask.png";
  EXPECT_EQ(run().report.config.network.value().size.layers, 60);
  ASSERT_EQ(requests_.size(), 3U);
  for (const BenchRequest& request : requests_) {
    EXPECT_EQ(request.config.network.value().size.channels, 24);
    EXPECT_EQ(request.mask_path.empty(), request.run_index > 0);
  }
}

TEST_F(Bench, WithoutInferenceNothingIsMisbilled) {
  pipeline_.inference_us = request_.config.inference_us = 0;
  EXPECT_EQ(run().report.findings.at(0).id, "call-split");
}

TEST_F(Bench, ANetworkFarFromItsTargetIsOwnedUpTo) {
  pipeline_.inference_us = 10e3;
  EXPECT_EQ(run().report.findings.back().id, "inference-off-target");
}

TEST_F(Bench, AWrongMaskIsAVerdictAndIsNeverRanked) {
  pipeline_.behaviours["mapped"] = {1, FakePipeline::Fault::Torn};
  pipeline_.behaviours["pinned"].fault = FakePipeline::Fault::Throws;
  const BenchOutcome outcome = run();
  EXPECT_EQ(outcome.exit, Exit::Against);
  EXPECT_FALSE(outcome.report.results[2].ranking);
  EXPECT_TRUE(starts_with(text_of(outcome), "pinned failed: the driver said no"));
  EXPECT_TRUE(contains(text_of(outcome), "mapped gave a wrong mask"));
}

TEST_F(Bench, SaysWhatFusingAndOverlapChangeAndHowToRepeatTheWinner) {
  request_.config.postprocess = {Postprocess::Fused, Postprocess::Separate};
  request_.config.strategies = {"pinned", "managed"};
  request_.config.in_flight = 2;
  request_.wants_recipe = true;
  pipeline_.behaviours["pinned/mask/separate/in-flight-2"].transfer_us = 170;
  const BenchOutcome outcome = run();
  EXPECT_EQ(outcome.exit, Exit::Ok);
  EXPECT_EQ(outcome.report.results[0].overlapped.value().frames_per_s, 25);
  EXPECT_EQ(outcome.report.results[1].status, RowStatus::Unsupported);
  EXPECT_TRUE(outcome.report.results[2].recipe.empty());
  const std::string text = text_of(outcome);
  EXPECT_TRUE(
      contains(text, "delivers in 80.0 us with upsampling and argmax fused, and in 200 us"));
  EXPECT_TRUE(contains(text, "pinned finishes 25.0 a second and each takes 80.0 ms"));
  EXPECT_TRUE(contains(text, "2  pinned/separate"));
  EXPECT_TRUE(contains(text, "The recipe for pinned/mask/in-flight-2."));
  EXPECT_TRUE(contains(text, "\ncudaStreamSynchronize(stream);"));
}

TEST_F(Bench, ACrashKeepsTheRunsBeforeIt) {
  failing_run_ = 2;
  const BenchOutcome outcome = run();
  EXPECT_EQ(outcome.exit, Exit::RunFailed);
  EXPECT_FALSE(outcome.report.complete);
  EXPECT_EQ(outcome.report.results[0].runs.size(), 2U);
  EXPECT_TRUE(contains(text_of(outcome), "The run failed: it broke."));
}

TEST_F(Bench, AnEarlyInterruptClaimsNothing) {
  failing_run_ = 0;
  failure_ = Exit::NoVerdict;
  const BenchOutcome outcome = run();
  EXPECT_EQ(outcome.exit, Exit::NoVerdict);
  EXPECT_TRUE(outcome.report.findings.empty());
  EXPECT_TRUE(starts_with(text_of(outcome), "Incomplete"));
}

TEST_F(Bench, BadInputGivesNoReport) {
  failing_run_ = 0;
  failure_ = Exit::BadInput;
  EXPECT_REFUSED(run(), "it broke");
}

TEST_F(Bench, NothingSupportedIsNoVerdict) {
  request_.config.strategies = {"system"};
  EXPECT_EQ(run().exit, Exit::NoVerdict);
  EXPECT_TRUE(requests_.empty());
}

TEST_F(Bench, AReportSurvivesBeingReadAndWrittenAgain) {
  const std::string saved = to_json(run().report).dump();
  EXPECT_EQ(to_json(Json::parse(saved).as<BenchReport>()).dump(), saved);
}

}  // namespace
}  // namespace jx
