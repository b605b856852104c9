#include "fuzz/readers.hpp"

#include <fcntl.h>
#include <zlib.h>

#include <cstdio>
#include <stdexcept>

#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/text.hpp"
#include "commands/check/check_outcome.hpp"
#include "commands/check/suppressions.hpp"
#include "commands/compare/compare.hpp"
#include "commands/scenario/reading.hpp"
#include "commands/scenario/scenarios.hpp"
#include "commands/trace/recording_file.hpp"
#include "commands/trace/trace_outcome.hpp"
#include "commands/trace/version_1.hpp"
#include "core/workload/image_outline.hpp"
#include "core/workload/npy.hpp"
#include "core/workload/pnm.hpp"
#include "output/render/formats.hpp"
#include "output/render/perfetto.hpp"
#include "output/report/redacted_report.hpp"
#include "support/fake_process.hpp"

namespace jx {
namespace {

using Files = std::vector<std::string>;

Files files_in(const std::string& folder, std::size_t largest) {
  Files files;
  const std::string path = JX_SOURCE_FOLDER "/" + folder + "/";
  for (const std::string& name : list_directory(path)) {
    if (!is_regular_file(path + name)) continue;
    std::string file = read_input(path + name, kMaxJsonBytes);
    if (file.size() <= largest) files.push_back(std::move(file));
  }
  return files;
}

void require_true(bool holds, const char* what) {
  if (!holds) throw std::logic_error(what);
}

/// What we wrote must open again: a refusal of it is a fault, not bad input.
template <class Kind>
Kind saved_and_opened(const Kind& report) {
  try {
    return Json::parse(to_json(report).dump_line()).template as<Kind>();
  } catch (const InputError& error) {
    throw std::logic_error(std::string("our own report does not open: ") + error.what());
  }
}

void render_every_way(const Shown& shown, bool twice) {
  std::vector<Shown> reports(twice ? 2 : 1, shown);
  for (const Format format : {Format::Text, Format::Markdown, Format::Html, Format::Csv,
                              Format::Perfetto, Format::Junit}) {
    std::string text;
    try {
      text = render(reports, format, false);
    } catch (const InputError&) {
      require_true(format == Format::Perfetto || format == Format::Junit, "a format refused");
    }
    require_true(text.find('\033') == std::string::npos, "an escape sequence got through");
    if (format == Format::Html) {
      require_true(text.find("<script") == std::string::npos, "a script got through");
      require_true(text.find("nan%") == std::string::npos, "a chart has no place for a value");
    }
  }
}

template <class Item>
void keep_first(std::vector<Item>& items, std::size_t count) {
  items.resize(std::min(items.size(), count));
}

template <class Kind>
void thin(Kind& report) {
  keep_first(report.results, 3);
  keep_first(report.findings, 2);
  if constexpr (std::is_same_v<Kind, ScenarioReport>) keep_first(report.config.scenarios, 1);
  if constexpr (std::is_same_v<Kind, SweepReport>) {
    keep_first(report.config.sizes, 3);
    keep_first(report.curves, 2);
    keep_first(report.best, 2);
  }
  if constexpr (std::is_same_v<Kind, TraceReport>) {
    keep_first(report.runs, 3);
    for (RunTotals& run : report.runs) {
      if (run.median_frame && run.median_frame->work.size() > 10) run.median_frame.reset();
    }
  }
  if constexpr (std::is_same_v<Kind, BenchReport> || std::is_same_v<Kind, SweepReport> ||
                std::is_same_v<Kind, TraceReport>) {
    for (auto& row : report.results) {
      keep_first(row.runs, 3);
      for (auto& run : row.runs) {
        keep_first(run.samples_us, 3);
        if constexpr (std::is_same_v<Kind, BenchReport>) keep_first(run.delivered_us, 3);
      }
    }
  }
}

/// The real reports, cut down to a few rows and samples.
const std::vector<Json>& small_reports() {
  static const std::vector<Json> documents = [] {
    std::vector<Json> all;
    for (const std::string& file : files_in("tests/output/report/v1", kMaxJsonBytes)) {
      AnyReport report = read_any_report(Json::parse(file));
      std::visit([](auto& one) { thin(one); }, report);
      all.push_back(Json::parse(document_of(report).dump_line()));
      if (kind_of(report) == CheckConfig::kKind) all.push_back(redacted_report(all.back(), true));
    }
    all.push_back(Json::parse(to_json(DoctorReport()).dump_line()));
    return all;
  }();
  return documents;
}

/// A loop with samples, ranges and a helper's line.
FakeProcess sampled_loop() {
  FakeProcess program;
  program.sites[0].path.insert(program.sites[0].path.begin(), {"app.py", 8, "main", "", "", 7});
  program.run.neighbours = {{"camera"}};
  for (int frame = 0; frame < 12; ++frame) {
    program.in_range("prepare", [&] { program.compute(1, 2000); });
    program.launch_from(2, "conv", 1000);
    program.sync(3);
    program.sleep(4, 1000);
  }
  return program;
}

Files report_seeds() {
  Files files = {to_json(sampled_loop().report()).dump_line()};
  for (const Json& document : small_reports()) files.push_back(document.dump_line());
  return files;
}

void read_report_file(std::string_view file) {
  const Json document = Json::parse(file);
  const Shown shown{"a", read_any_report(redacted_report(document, file.size() % 3 == 0))};
  // The file chooses the options too, so that a run can be repeated.
  render_every_way(shown, file.size() % 2 == 0);
  const char* const metrics[] = {"p99", "transfer", "frame", "wait"};
  CompareConfig config;
  config.force = true;
  const bool is_timed = kind_of(shown.report) == "bench" || kind_of(shown.report) == "trace";
  if (is_timed && file.size() / 2 % 8 < 4) config.metric = metrics[file.size() / 2 % 8];
  for (const Json& other : small_reports()) {
    if (report_kind(other) != kind_of(shown.report)) continue;
    if (kind_of(shown.report) == "compare" || kind_of(shown.report) == "doctor") break;
    const bool is_base = file.size() / 16 % 2 == 0;
    const CompareReport comparison = compare_reports({"a", is_base ? document : other},
                                                     {"b", is_base ? other : document}, config);
    render_every_way({"a", saved_and_opened(comparison)}, false);
  }
}

void read_with_head(std::string_view file, RecordingReader& recording) {
  const std::string_view head = file.substr(0, kRecordingMagic.size() + 1);
  const std::unique_ptr<FILE, int (*)(FILE*)> rest(std::tmpfile(), std::fclose);
  if (!rest || !write_all(::fileno(rest.get()), file.substr(head.size())))
    throw std::runtime_error("cannot write a temporary file");
  ::lseek(::fileno(rest.get()), 0, SEEK_SET);
  read_recording(head, ::fileno(rest.get()), recording);
}

/// Most seeds are bare records, as in version 1, so that a mutation reaches the reader.
void read_recording_file(std::string_view file) {
  std::string timeline;
  PerfettoWriter perfetto([&](std::string_view piece) { timeline += piece; });
  const auto draw = [&](std::size_t /*run*/, const Lanes& lanes) {
    perfetto.add_timeline("a", lanes);
  };
  RecordingReader recording({file.size() % 2 == 0 ? 65536U : 8U, draw});
  is_recording(file) ? read_with_head(file, recording) : read_version_1(file, recording);
  if (!recording.trace_setup && !recording.check_setup) return;
  recording.end_run();
  if (recording.check_setup)
    return render_every_way({"a", saved_and_opened(report_on_check(recording))}, false);
  render_every_way({"a", saved_and_opened(report_on_trace(recording))}, false);
}

/// A run that has each way for a process to go unfinished.
std::string unfinished_run(const Json& setup) {
  RecordedRun run;
  run.stopped = run.exited_first = run.has_unread_records = true;
  for (const Fate fate : {Fate::NotFollowed, Fate::StillRunning, Fate::Killed, Fate::Unwritten})
    run.unfinished.push_back({fate, 77, "camera", "No space left on device"});
  return encode_record(Tag::Setup, Text{setup.dump_line()}) +
         encode_record(Tag::Run, RecordedRun{}) + encode_record(Tag::RunEnd, run) +
         encode_record(Tag::Finish, Text{});
}

Files recording_seeds() {
  Files seeds = {unfinished_run(to_json(TraceReport())), unfinished_run(to_json(CheckReport()))};
  const FakeProcess sampled = sampled_loop();
  seeds.push_back(sampled.recording_of(sampled.records()));
  // This one is compressed, and ends as after a loss of power.
  seeds.push_back(read_input(JX_SOURCE_FOLDER "/tests/commands/trace/v2/stopped.jxr", kMaxJsonBytes)
                      .substr(0, 4000) +
                  std::string(100, '\0'));
  for (const char* folder : {"tests/commands/trace/v1", "tests/commands/trace/v2"}) {
    for (const std::string& name : list_directory(JX_SOURCE_FOLDER "/" + std::string(folder))) {
      if (!ends_with(name, ".jxr")) continue;
      const Descriptor file(
          ::open(strf("{}/{}/{}", JX_SOURCE_FOLDER, folder, name).c_str(), O_RDONLY));
      ::lseek(file.get(), static_cast<off_t>(kRecordingMagic.size() + 1), SEEK_SET);
      gzFile records = ::gzdopen(::dup(file.get()), "rb");
      std::string seed(8000, '\0');
      seed.resize(static_cast<std::size_t>(::gzread(records, seed.data(), 8000)));
      if (::gzeof(records) != 0) seeds.push_back(seed);
      ::gzclose(records);
    }
  }
  return seeds;
}

Files script_seeds() {
  Files files = files_in("scripts/scenarios", kMaxJsonBytes);
  for (std::string& file : files_in("tests/commands/scenario/v1", kMaxJsonBytes))
    files.push_back(file);
  return files;
}

void read_script_file(std::string_view file) {
  ScenarioRequest request{{}, {read_script(std::string(file), "a")}, ""};
  request.config.action = file.size() % 4 == 0 ? ScenarioAction::Show : ScenarioAction::Explain;
  request.config.target = file.size() % 2 == 0 ? Target::Orin : Target::Discrete;
  const ScenarioReport report = saved_and_opened(do_scenarios(request, {}, {}).report);
  require_true(render({{"a", report}}, Format::Text, false).find('\033') == std::string::npos,
               "an escape sequence got through");
}

Files npy_seeds() {
  const auto npy = [](const std::string& header, std::size_t bytes) {
    return std::string("\x93NUMPY\x01", 7) + '\0' + static_cast<char>(header.size()) + '\0' +
           header + std::string(bytes, '\x3c');
  };
  return {npy("{'descr': '<f4', 'fortran_order': False, 'shape': (2, 2, 3), }\n", 48),
          npy("{'descr': '>f2', 'fortran_order': True, 'shape': (1, 3, 2, 2), }\n", 24),
          npy("{'descr': '<f8', 'fortran_order': False, 'shape': (2L, 1L, 1L), }\n", 16)};
}

void read_npy_file(std::string_view file) {
  const Logits logits = decode_npy(file);
  require_true(
      logits.values.size() == logits.grid.area() * static_cast<std::size_t>(logits.classes),
      "the values do not fill the shape");
}

Files image_seeds() {
  const char jpeg[] =
      "\xff\xd8\xff\xe1\0\x22"
      "Exif\0\0II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0\0\0\0\0"
      "\xff\xda\0\x02\x01\xff\0\xff\xd9";
  const char png[] =
      "\x89PNG\r\n\x1a\n\0\0\0\x16"
      "eXIfII*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0....\0\0\0\0IEND\xae\x42\x60\x82";
  return {
      "P6 2 1 255\nabcdef", "P5\n# grey\n2 1\n65535\nabcd",     "P3 1 1 15 1 2 3\n",
      "P2 2 2 9 1 2 3 4",   std::string(jpeg, sizeof jpeg - 1), std::string(png, sizeof png - 1)};
}

/// Our own part of reading a picture. PNG's and JPEG's pixels are stb's.
void read_image_file(std::string_view file) {
  if (is_pnm(file)) {
    const Image image = decode_pnm(file);
    require_true(image.rgb.size() == 3 * image.size.area(), "the pixels do not fill the size");
  } else {
    for (const int orientation : {outline_jpeg(file).orientation, outline_png(file).orientation})
      require_true(orientation >= 1 && orientation <= 8, "an orientation that Exif does not have");
  }
}

Files suppression_seeds() {
  return {"# known\nhost-read-in-flight camera.py:12\r\ngrab\n",
          "src/app.cu\nlibcamera.so # theirs\n", "host-* /opt/src/*.p[xy]:*\n",
          R"(a.py:3   send("kim@robot [fe80::1]:22", token='a')  // --key b)"};
}

void read_suppression_file(std::string_view file) {
  CheckRow row;
  row.place = {"src/camera.py", 12, "grab", "libcamera.so", ""};
  for (const Suppression& rule : read_suppressions(file)) rule.matches(row);
}

}  // namespace

const std::vector<FuzzedReader>& fuzzed_readers() {
  static const std::vector<FuzzedReader> readers = {
      {"report", read_report_file, report_seeds},
      {"recording", read_recording_file, recording_seeds},
      {"script", read_script_file, script_seeds},
      {"suppress", read_suppression_file, suppression_seeds},
      {"npy", read_npy_file, npy_seeds},
      {"image", read_image_file, image_seeds}};
  return readers;
}

}  // namespace jx
