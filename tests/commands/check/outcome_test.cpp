#include <gtest/gtest.h>

#include "commands/check/check_outcome.hpp"
#include "commands/check/suppressions.hpp"
#include "support/expect.hpp"
#include "support/fake_process.hpp"

namespace jx {
namespace {

/// Site N is line N of src/camera.py, but for the last two.
class CheckOutcome : public testing::Test {
 protected:
  static constexpr std::uint32_t kSameLineAs12 = 20;
  static constexpr std::uint32_t kPoolThread = 21;

  CheckOutcome() {
    for (std::uint32_t line = 1; line <= kSameLineAs12; ++line) {
      process.sites.push_back(
          {true, "src/camera.py", line == kSameLineAs12 ? 12 : line, "main", "", "torch", "", {}});
    }
    process.sites.push_back({false, "", 0, "sum_kernel", "libtorch_cpu.so", "torch", "", {}});
    process.names.emplace_back("YUVToRGB");
    count(Counted::Kernels) = 5;
  }

  std::uint64_t& count(Counted kind) { return process.counts.at(static_cast<std::size_t>(kind)); }

  HazardSighting& see(HazardKind kind, Doubt doubt, std::uint32_t site, std::uint64_t times = 1) {
    HazardSighting& sighting =
        process.sightings[static_cast<std::uint32_t>(process.sightings.size())];
    sighting = {kind, doubt, site, 0, {{10, 1, true}}, 1, MemoryKind::Mapped, false, 6U << 20U, 5};
    sighting.count = times;
    return sighting;
  }

  CheckReport report(const std::string& suppressions = "") {
    RecordingReader recording;
    recording.check_setup.emplace();
    for (const Suppression& rule : read_suppressions(suppressions))
      recording.check_setup->suppressed.push_back({rule.text, 0});
    recording.runs = {run};
    recording.runs[0].processes = {process};
    recording.is_whole = true;
    return report_on_check(recording);
  }

  RecordedProcess process;
  RecordedRun run;
};

TEST_F(CheckOutcome, AHazardNamesItsBufferItsKernelAndAllThreeLines) {
  see(HazardKind::HostReadInFlight, Doubt::None, 12);
  const CheckRow row = report().results.at(0);
  EXPECT_EQ(row.id, "host-read-in-flight src/camera.py:12 src/camera.py:10");
  EXPECT_TRUE(contains(row.message,
                       "reads a mapped buffer (6.0 MiB, allocated at src/camera.py:5) while kernel "
                       "YUVToRGB, launched at src/camera.py:10, may still write it."));
  EXPECT_TRUE(contains(row.advice, "torch.cuda.Event"));
}

TEST_F(CheckOutcome, APairOfLinesIsOneRowHoweverItWasSeen) {
  see(HazardKind::HostReadInFlight, Doubt::Unchanged, 12, 7);
  see(HazardKind::HostWriteInFlight, Doubt::None, kSameLineAs12, 7);
  see(HazardKind::HostReadInFlight, Doubt::None, kPoolThread, 6);
  const std::vector<CheckRow> rows = report().results;
  ASSERT_EQ(rows.size(), 1U);
  EXPECT_EQ(rows[0].finding, "host-write-in-flight");
  EXPECT_EQ(rows[0].certainty, Certainty::Certain);
  EXPECT_EQ(rows[0].count, 7U);
}

TEST_F(CheckOutcome, TheExitCodeFollowsTheWorstThingThatHappened) {
  EXPECT_EQ(exit_for(report()), Exit::Ok);
  see(HazardKind::HostReadInFlight, Doubt::Unchanged, 12);
  EXPECT_EQ(exit_for(report()), Exit::NoVerdict);
  run.signal = 2;
  EXPECT_EQ(exit_for(report()), Exit::RunFailed);
  run.stopped = true;
  EXPECT_EQ(exit_for(report()), Exit::NoVerdict);
  run.stopped = false;
  see(HazardKind::HostReadInFlight, Doubt::None, 13);
  EXPECT_EQ(exit_for(report()), Exit::Against);
}

TEST_F(CheckOutcome, WhatWasNotSeenIsNeverClean) {
  count(Counted::Buffers) = 1;
  for (const Counted kind : {Counted::NoShim, Counted::Detached, Counted::UnreadKernels,
                             Counted::UnguardedBuffers, Counted::Refusals}) {
    count(kind) = 5;
    EXPECT_EQ(exit_for(report()), Exit::NoVerdict);
    count(kind) = 0;
  }
  count(Counted::SharedPages) = 3;
  EXPECT_EQ(exit_for(report()), Exit::Ok);
  EXPECT_EQ(report().not_checked.at(0).count, 3U);
  process.lost = 1;
  EXPECT_EQ(exit_for(report()), Exit::NoVerdict);
  process.lost = count(Counted::Kernels) = 0;
  EXPECT_EQ(exit_for(report()), Exit::NoVerdict);
}

TEST_F(CheckOutcome, EveryKindIsWordedWithOrWithoutAnEarlierCall) {
  for (const std::string& name : EnumNames<HazardKind>::names()) {
    see(parse_enum<HazardKind>(name), Doubt::None, 12);
    see(parse_enum<HazardKind>(name), Doubt::AfterFree, 13).others.clear();
  }
  const CheckReport made = report();
  for (const CheckRow& row : made.results) {
    EXPECT_TRUE(!row.message.empty() && !row.advice.empty()) << row.id;
  }
}

TEST_F(CheckOutcome, ASuppressionMatchesEitherLineAsPeopleWriteIt) {
  see(HazardKind::HostReadInFlight, Doubt::None, 12);
  for (const std::string& rule : std::vector<std::string>{
           "camera.py:12", "./src/camera.py:10", "/opt/app/src/camera.py:12",
           "/home/alice/src/camera.py:12", "camera.py",
           "Host_Read-In-Flight camera.py:12  # the preview may tear",
           "\xef\xbb\xbf# known\r\n\r\n  camera.py:12\r\n",
           "possible host-read-in-flight   src/camera.py:12   b = {1: 2}", "main"}) {
    const CheckReport silenced = report(rule);
    EXPECT_EQ(exit_for(silenced), Exit::Ok) << rule;
    EXPECT_EQ(silenced.suppressed.at(0).rows, 1U) << rule;
  }
  for (const char* rule :
       {"camera.py:1", "amera.py:12", "lib/camera.py:12", "late-error camera.py:12"}) {
    EXPECT_EQ(exit_for(report(rule)), Exit::Against) << rule;
  }
}

TEST_F(CheckOutcome, ASuppressionMayHaveWildcards) {
  see(HazardKind::HostReadInFlight, Doubt::None, 12);
  for (const char* rule : {"*.py", "src/*", "cam?ra.py:12", "camera.py:*", "/opt/app/src/*.py:10",
                           "host-*-in-flight camera.py", "* camera.py:12", "ma[a-z]n"}) {
    EXPECT_EQ(report(rule).suppressed.at(0).rows, 1U) << rule;
  }
  for (const char* rule : {"*.cu", "*.py:11", "lib/*", "/opt/vendor/*", "amera.*", "late-* *.py"})
    EXPECT_EQ(exit_for(report(rule)), Exit::Against) << rule;
  EXPECT_REFUSED(read_suppressions("no-such-* a.py"), "no-such-*");
}

TEST(Suppressions, ASavedRuleNamesNoUserAndStillMatches) {
  CheckRow row;
  row.place.file = "src/media/decoder.py";
  row.place.line = 7;
  for (const char* folder : {"", "/home/kim/robot/", "/data/home/kim/", "/app/"}) {
    const std::string saved = read_suppression(folder + *row.place.file + ":7").text;
    EXPECT_FALSE(contains(saved, "kim")) << saved;
    EXPECT_TRUE(read_suppression(saved).matches(row)) << saved;
  }
  EXPECT_FALSE(read_suppression("/home/kim/robot/tools/decoder.py:7").matches(row));
}

TEST(Suppressions, BadLinesAreRefusedByNumber) {
  EXPECT_REFUSED(read_suppressions("a.py:1\na.py:twelve"), "line 2: the line number");
  EXPECT_REFUSED(read_suppressions("host-raed-in-flight a.py:1"),
                 "did you mean 'host-read-in-flight'");
  EXPECT_REFUSED(read_suppressions("host-read-in-flight"), "names no file");
  EXPECT_REFUSED(read_suppressions(std::string("\x7f"
                                               "ELF\2\1\1\0\0\0\7",
                                               11)),
                 "not a text file");
}

TEST(CheckRecords, ALaterOneReplacesAnEarlierAndWhatIsUnknownIsNeverClean) {
  RecordingReader recording;
  feed(encode_record(Tag::Setup, Text{to_json(CheckReport()).dump_line()}) +
           encode_record(Tag::Run, RecordedRun{}) + encode_record(Tag::Note, Note{}) +
           encode_record(Tag::Count, Count{Counted::Kernels, 1}) +
           encode_record(Tag::Finish, Text{}),
       recording);
  EXPECT_EQ(exit_for(report_on_check(recording)), Exit::Ok);
  feed(encode_record(Tag::Sighting, HazardSighting{static_cast<HazardKind>(99)}), recording);
  EXPECT_EQ(exit_for(report_on_check(recording)), Exit::NoVerdict);

  HazardSighting sighting;
  for (sighting.count = 1; sighting.count <= 2; ++sighting.count) {
    feed(encode_record(Tag::Sighting, sighting) +
             encode_record(Tag::Count, Count{Counted::Kernels, sighting.count}),
         recording);
  }
  EXPECT_EQ(report_on_check(recording).results.at(0).count, 2U);
  EXPECT_EQ(report_on_check(recording).watched.kernels, 2U);
  sighting.others = {{1, 0, true}};
  EXPECT_REFUSED(feed(encode_record(Tag::Sighting, sighting), recording), "unknown");
}

}  // namespace
}  // namespace jx
