#include <fcntl.h>

#include "base/os/temp_folder.hpp"
#include "base/random.hpp"
#include "base/units.hpp"
#include "commands/trace/recording_file.hpp"
#include "commands/trace/version_1.hpp"
#include "support/expect.hpp"
#include "support/fake_process.hpp"
#include "support/report_text.hpp"
#include "support/slow_build.hpp"

namespace jx {
namespace {

FakeProcess plain_loop(int frames) {
  FakeProcess program;
  for (int i = 0; i < frames; ++i) {
    program.launch("conv", 3000);
    program.launch("argmax", 1000);
    program.download(1, 2 * kMiB, 100);
  }
  return program;
}

TraceReport report_on_file(const std::string& bytes) {
  const TempFolder folder;
  const std::size_t head = kRecordingMagic.size() + 1;
  const Descriptor rest(::open(folder.write("/a", bytes.substr(head)).c_str(), O_RDONLY));
  RecordingReader reader;
  read_recording(bytes.substr(0, head), rest.get(), reader);
  return report_on_trace(reader);
}

/// As `trace --record` saves these records.
std::string saved(std::string_view records) {
  const TempFolder folder;
  LiveRecording live(folder.path() + "/a.jxr");
  while (const auto record = RawRecord::take(records)) {
    if (record->tag() != Tag::Finish) live.add(*record);
  }
  EXPECT_FALSE(live.finish());
  return read_input(folder.path() + "/a.jxr", kGiB);
}

TEST(Recording, ASavedOneGivesTheLiveReportAndAnyDamageToItIsSeen) {
  const FakeProcess program = plain_loop(300);
  const std::string file = saved(program.recording_of(program.records()));
  EXPECT_EQ(to_json(report_on_file(file)).dump(), to_json(program.report()).dump());
  const TraceReport half = report_on_file(file.substr(0, file.size() / 2));
  EXPECT_EQ(finding_ids_of(half), "incomplete wait-billed-to-copy");
  std::string damaged = file;
  damaged[file.size() - 6] ^= 1;
  EXPECT_REFUSED(report_on_file(damaged), "damaged");
}

TEST(Recording, ABatchGivesBackAnyRows) {
  Random random(3);
  std::vector<Call> calls(200);
  for (Call& call : calls) {
    Call::fields(call, [&](auto&... field) {
      ((field = static_cast<std::decay_t<decltype(field)>>(random.next() >> random.next() % 64)),
       ...);
    });
  }
  const std::string bytes = encode_record(Tag::Calls, batch_of(calls));
  std::string_view rest = bytes;
  std::size_t row = 0;
  RawRecord::take(rest).value().for_each_row<Call>([&](const Call& call) {
    EXPECT_EQ(encode_record(Tag::Call, call), encode_record(Tag::Call, calls.at(row++)));
  });
  EXPECT_EQ(row, calls.size());
}

TEST(Recording, WhatALaterReleaseAddsIsSkippedAndCounted) {
  FakeProcess program = plain_loop(20);
  const TraceReport known = program.report();
  program.ended = false;
  std::vector<Call> calls = std::exchange(program.calls, {});
  calls.push_back({static_cast<CallKind>(200)});
  Batch wider = batch_of(calls);
  wider.columns.push_back({std::string(calls.size(), '\2')});
  const TraceReport report = FakeProcess::report_on(program.recording_of(
      program.records() + encode_record(static_cast<Tag>(99), Text{"new"}) +
      encode_record(Tag::Calls, wider) + encode_record(Tag::Note, Note{static_cast<NoteKind>(99)}) +
      encode_record(Tag::Work, Work{static_cast<WorkKind>(9)}) +
      encode_record(Tag::Note, Note{NoteKind::Ended})));
  EXPECT_EQ(to_json(report.results).dump(), to_json(known.results).dump());
  EXPECT_EQ(finding_ids_of(report), "wait-billed-to-copy records-skipped");
  EXPECT_TRUE(contains(report.findings.back().message, "skipped 4 records"));
  EXPECT_EQ(exit_for(report), Exit::Ok);
}

TEST(Recording, Version1sProcessesAreReadSideBySide) {
  const FakeProcess program = plain_loop(600);
  const std::string records = program.recording_of(program.records() + program.records());
  RecordingReader reader({64});
  read_version_1(records, reader);
  reader.end_run();
  const TraceReport windowed = report_on_trace(reader);
  EXPECT_EQ(windowed.runs.at(0).processes, 2U);
  EXPECT_EQ(windowed.results.at(0).calls, 2 * 599U);
  EXPECT_EQ(windowed.runs[0].launches, FakeProcess::report_on(records).runs.at(0).launches);
}

TEST(Recording, NoPrefixBlamesTheCopyForTheWait) {
  const FakeProcess program = plain_loop(30);
  const std::string file = program.recording_of(program.records());
  int analysed = 0;
  for (std::size_t length = file.find("conv"); length < file.size(); length += 3) {
    const TraceReport report = FakeProcess::report_on(file.substr(0, length));
    EXPECT_FALSE(report.complete);
    for (const LineTotals& line : report.results) {
      ASSERT_NEAR(line.split.ceiling_us(), 110.0 * static_cast<double>(line.calls), 1e-3) << length;
      ++analysed;
    }
  }
  EXPECT_GT(analysed, 500);
}

TEST(Recording, DamageGivesAReportOrAnInputError) {
  const FakeProcess program = plain_loop(12);
  const std::string file = program.recording_of(program.records());
  Random random(1);
  int refused = 0;
  const int trials = is_slow_build() ? 800 : 3000;
  for (int trial = 0; trial < trials; ++trial) {
    std::string damaged = file;
    for (int i = 0; i < 2; ++i) {
      damaged[file.size() - 1 - random.next() % (file.size() - file.find("conv"))] =
          static_cast<char>(random.next() % (trial % 2 == 0 ? 16 : 256));
    }
    std::optional<TraceReport> report;
    try {
      report = FakeProcess::report_on(damaged, {trial % 4 < 2 ? 65536U : 2U});
    } catch (const InputError&) {
      ++refused;
      continue;
    }
    ASSERT_FALSE(saved_text_of(*report).empty());
  }
  EXPECT_GT(refused, 100);
  EXPECT_LT(refused, trials - trials / 30);
}

}  // namespace
}  // namespace jx
