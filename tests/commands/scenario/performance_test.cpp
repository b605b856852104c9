#include "commands/scenario/performance.hpp"

#include <unistd.h>

#include <csignal>
#include <set>

#include "base/os/files.hpp"
#include "base/os/process.hpp"
#include "base/os/temp_folder.hpp"
#include "commands/scenario/expected_content.hpp"
#include "commands/scenario/scenarios.hpp"
#include "commands/scenario/waits.hpp"
#include "core/workload/image_file.hpp"
#include "support/expect.hpp"
#include "support/scripts.hpp"

namespace jx {
namespace {

/// A device that does nothing at all, so whatever a script asks of it comes out wrong.
class IdleDevice : public ScriptDevice {
 public:
  explicit IdleDevice(const ProcessSetup& setup) : setup_(setup) {}

  void enter(std::size_t /*context*/) override {}
  void begin() override {}
  void perform(std::size_t op, std::uint8_t /*stamp*/) override {
    faulted_ = faulted_ || setup_.plan.ops[op].step->faults;
  }
  std::uint8_t* host_address(std::size_t plane) override { return setup_.pageable[plane]; }
  std::vector<OpSpan> finish() override {
    if (faulted_) throw Error(Exit::RunFailed, "a bad address");
    return {};
  }
  std::vector<std::string> notes() const override { return {std::to_string(::getpid())}; }

 private:
  const ProcessSetup& setup_;
  bool faulted_ = false;
};

VariantResult perform(const std::string& script, const std::string& pictures = "") {
  return perform_variant(
      {script, "v", 3, 0, pictures},
      [](const ProcessSetup& setup) { return std::make_unique<IdleDevice>(setup); },
      [](const std::string& /*activity*/) {});
}

TEST(VariantResult, RowsThatNeverArriveAreCountedAndPictured) {
  const TempFolder folder;
  const VariantResult seen =
      perform(script_with("{'write': 'p'}, {'copy': 'p[0:3]', 'to': 'q[1:4]'}, {'read': 'q'}"),
              folder.path() + "/v");
  EXPECT_EQ(seen.repeats_with_symptom, 3);
  ASSERT_EQ(seen.sightings.size(), 1U);
  EXPECT_TRUE(contains(seen.sightings[0].evidence, "found 3 of 4 rows wrong"));
  const auto picture = [&](const char* name) {
    return decode_image(read_input(folder.path() + name, kMiB)).rgb;
  };
  EXPECT_EQ(picture("/v-torn.png").front(), picture("/v-right.png").front());
  EXPECT_NE(picture("/v-torn.png").back(), picture("/v-right.png").back());
}

TEST(VariantResult, ASecondProcessReallyIsOneAndSharesPageableMemory) {
  const VariantResult seen =
      perform(script_with("{'write': 'p', 'thread': 'two'}, {'read': 'p'}, {'write': 'p'}, "
                          "{'read': 'p', 'thread': 'two'}",
                          "'expect': [], 'contexts': {'c': {'own_process': true}}, 'threads': "
                          "{'two': {'context': 'c'}}"));
  EXPECT_EQ(seen.repeats, 3);
  EXPECT_TRUE(seen.sightings.empty());
  EXPECT_EQ(std::set<std::string>(seen.notes.begin(), seen.notes.end()).size(), 2U);
}

TEST(VariantResult, AFaultIsNeverRepeated) {
  const VariantResult seen = perform(script_with("{'launch': 'k', 'faults': true}"));
  EXPECT_EQ(seen.repeats, 1);
  EXPECT_EQ(seen.sightings.at(0).symptom, Symptom::CudaError);
}

TEST(ExpectedContent, EveryWriteChangesWhatWasThere) {
  const Script script = read_script(
      script_with(
          "{'repeat': 600, 'steps': [{'launch': 'k', 'reads': ['d', 'h'], 'writes': 'd'}]}"),
      "s");
  const Plan plan = make_plan(script.variants[0]);
  ExpectedContent content(plan);
  std::vector<std::uint8_t> before(8);
  for (std::size_t op = 0; op < plan.ops.size(); ++op) {
    content.paint({0, 0, 1}, before.data());
    content.advance_through(op);
    std::vector<std::uint8_t> after(8);
    content.paint({0, 0, 1}, after.data());
    ASSERT_NE(after, before) << op;
  }
}

TEST(Waits, ASlowCopyBesideAnotherStreamsKernelDidNotWaitForIt) {
  const Script script =
      read_script(script_with("{'launch': 'k', 'stream': 'a', 'takes': '5ms'},"
                              "{'time': 't', 'steps': [{'copy': 'd', 'to': 'p'}]}"),
                  "s");
  const Plan plan = make_plan(script.variants[0]);
  const std::vector<Span> calls = {{0, 10}, {10, 10}, {20, 9000}, {9000, 9000}};
  EXPECT_TRUE(measured_waits(plan, calls, {{0, {5, 5005}}, {2, {25, 25}}}).empty());
  EXPECT_TRUE(
      contains(measured_waits(plan, calls, {{0, {5, 5020}}, {2, {5022, 5022}}}).at(0).evidence,
               "8.98 ms, of which 5.00 ms was waiting"));
}

/// `scenario run` of one script, on a device that shows what it is told to.
ScenarioOutcome run_on(Target target, const std::string& script,
                       const std::function<VariantResult()>& seen) {
  ScenarioRequest request;
  request.config.action = ScenarioAction::Run;
  request.scripts = {read_script(script, "s")};
  if (script.find("acquire") == std::string::npos) {
    request.scripts[0].variants[0].buffers.resize(5);  // without those that have a source
  }
  return do_scenarios(request,
                      {[&](int) {
                         return GpuDescription{"GPU", "12.6", "12.6", traits_of(target)};
                       },
                       [&](const PerformRequest&, const std::string&, double) { return seen(); }},
                      Board{});
}

std::string verdict(Target target, const std::string& script,
                    const std::function<VariantResult()>& seen) {
  const ScenarioOutcome outcome = run_on(target, script, seen);
  return name_of(outcome.report.results.at(0).outcome.value()) + " " +
         std::to_string(static_cast<int>(outcome.exit));
}

std::function<VariantResult()> showing(std::optional<Symptom> symptom) {
  VariantResult seen{1, symptom ? 1 : 0, {}, {}, {}};
  if (symptom) seen.sightings.push_back({*symptom, std::nullopt, "evidence"});
  return [=] { return seen; };
}

TEST(Verdicts, APredictionAndAMeasurementMakeEachOutcome) {
  const std::string race = "{'launch': 'k', 'writes': 'h'}, {'read': 'h'}";
  const std::string broken = script_with(race, "'expect': 'host-read-in-flight'");
  const std::string lucky = script_with(race, "'expect': 'host-read-in-flight', 'lucky': true");
  const std::string fixed = script_with("{'read': 'h'}");
  EXPECT_EQ(verdict(Target::Orin, broken, showing(Symptom::WrongData)), "reproduced 0");
  EXPECT_EQ(verdict(Target::Orin, broken, showing(std::nullopt)), "not-reproduced 4");
  EXPECT_EQ(verdict(Target::Orin, lucky, showing(std::nullopt)), "not-reproduced 0");
  EXPECT_EQ(verdict(Target::Orin, broken, showing(Symptom::CudaError)), "failed 1");
  EXPECT_EQ(verdict(Target::Orin, fixed, showing(std::nullopt)), "clean 0");
  EXPECT_EQ(verdict(Target::Orin, fixed, showing(Symptom::WrongData)), "reproduced 1");
  EXPECT_EQ(verdict(Target::Orin, script_with(race), showing(Symptom::WrongData)), "reproduced 1");
}

TEST(Verdicts, ASegfaultIsTheBugOnlyWhereTheRuleAppliesAndOnlyInAStep) {
  const std::string script = script_with("{'launch': 'k'}, {'read': 'm'}",
                                         "'expect': {'before-thor': 'managed-touched-while-busy'}");
  const auto dying = [](const char* activity, int signal) {
    return [=]() -> VariantResult {
      throw WorkerCrash(std::string("it died while ") + activity, signal);
    };
  };
  EXPECT_EQ(verdict(Target::Discrete, script, showing(std::nullopt)), "not-on-this-device 0");
  EXPECT_EQ(verdict(Target::Tx2, script, dying(kInStep, SIGSEGV)), "reproduced 0");
  EXPECT_EQ(verdict(Target::Tx2, script, dying(kInStep, SIGKILL)), "failed 5");
  EXPECT_EQ(verdict(Target::Tx2, script, dying("setting up", SIGSEGV)), "failed 5");
  EXPECT_EQ(verdict(Target::Discrete, script, dying(kInStep, SIGSEGV)), "failed 1");
}

TEST(Verdicts, OurOwnCameraKernelIsNotLetLooseOnManagedMemory) {
  const std::string script = script_with("{'acquire': 'r[0]'}, {'release': 'r[0]'}, {'read': 'm'}");
  EXPECT_EQ(verdict(Target::Orin, script, showing(std::nullopt)), "unsupported 4");
  EXPECT_EQ(verdict(Target::Thor, script, showing(std::nullopt)), "clean 0");
}

TEST(Verdicts, FindingsKeepRuleAndMeasurementApart) {
  const auto findings = run_on(Target::Orin,
                               script_with("{'launch': 'k', 'writes': 'h'}, {'read': 'h'}",
                                           "'expect': 'host-read-in-flight'"),
                               showing(Symptom::WrongData))
                            .report.findings;
  ASSERT_EQ(findings.size(), 2U);
  EXPECT_EQ(findings[0].basis, Basis::Rule);
  EXPECT_EQ(findings[1].basis, Basis::Measured);
  EXPECT_EQ(findings[1].message, "s/v: evidence");
}

}  // namespace
}  // namespace jx
