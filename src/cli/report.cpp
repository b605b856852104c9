#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/os/interrupt.hpp"
#include "cli/commands.hpp"
#include "cli/injection.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"
#include "output/render/perfetto.hpp"
#include "output/report/redacted_report.hpp"

namespace jx {
namespace {

/// A file may be from a release that redacted less.
Json redacted_input(const Json& document, bool makes_private) {
  if (makes_private && !quotes_a_program(document)) {
    throw InputError(strf("--private is for a trace or a check, and this is a '{}' report",
                          report_kind(document)));
  }
  return redacted_report(document, makes_private);
}

Exit report(const Arguments& arguments) {
  const std::vector<std::string> paths = arguments.all("FILE");
  require_one_standard_input(paths);
  const Destination destination = read_destination(arguments, {"FILE"});
  if (destination.json_path && paths.size() > 1) {
    throw InputError("--json saves one report, so name one file; --format csv joins several");
  }
  const std::vector<std::string> labels = labels_of(paths);
  // A recording's whole timeline may not fit in memory, so Perfetto's file is written as it goes.
  std::optional<OutputFile> timeline;
  if (destination.format == Format::Perfetto) timeline.emplace(destination.path);
  PerfettoWriter perfetto([&](std::string_view piece) { timeline->write(piece); });
  std::vector<Shown> reports;
  std::string saved;
  for (const std::string& path : paths) {
    const std::string& label = labels[reports.size()];
    bool has_timeline = false;
    AnalysisOptions options;
    if (timeline) {
      options.on_timeline = [&](std::size_t run, const Lanes& lanes) {
        perfetto.add_timeline(strf("{}, run {}", label, run + 1), lanes);
        has_timeline = true;
      };
    }
    naming(input_name(path), [&] {
      const Json document =
          redacted_input(read_report_until_interrupt(path, options), arguments.has("--private"));
      reports.push_back({label, read_any_report(document)});
      if (destination.json_path) saved = document.dump();
    });
    if (timeline && !has_timeline) perfetto.add_report(reports.back());
    if (interrupted()) break;
  }
  const Exit exit = interrupted() ? Exit::NoVerdict : Exit::Ok;
  if (!timeline) {
    deliver(reports, saved, destination);
    return exit;
  }
  if (destination.json_path) write_output(*destination.json_path, saved);
  perfetto.finish();
  timeline->commit();
  return exit;
}

}  // namespace

Command report_command() {
  return {"report",
          "Show saved results as text, Markdown, HTML, CSV or a Perfetto trace",
          "  jetson-xfer report orin.json\n"
          "  jetson-xfer report nano.json orin-15w.json orin-maxn.json --output fleet.html\n"
          "  jetson-xfer report camera.jxr --format perfetto --output camera.perfetto.json",
          {{"FILE", "", "Saved with --json or --record; - reads standard input", true, true},
           {"--format", "text|markdown|html|csv|perfetto|junit|bencher|bencher-v0|github-benchmark",
            "The default is text"},
           private_option(),
           output_option(),
           json_option()},
          report};
}

}  // namespace jx
