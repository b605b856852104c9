#include "cli/commands.hpp"
#include "cli/input.hpp"
#include "cli/output.hpp"

namespace jx {
namespace {

Exit report(const Arguments& arguments) {
  const std::vector<std::string> paths = arguments.all("FILE");
  require_one_standard_input(paths);
  const Destination destination = read_destination(arguments, {"FILE"});
  if (destination.json_path && paths.size() > 1) {
    throw InputError("--json saves one report, so name one file; --format csv joins several");
  }
  const std::vector<std::string> labels = labels_of(paths);
  std::vector<Shown> reports;
  std::string saved;
  for (const std::string& path : paths) {
    naming(input_name(path), [&] {
      std::vector<Lanes> runs;
      const Json document =
          read_report(path, destination.format == Format::Perfetto ? &runs : nullptr);
      reports.push_back({labels[reports.size()], read_any_report(document), std::move(runs)});
      if (destination.json_path) saved = document.dump();
    });
  }
  deliver(reports, saved, destination);
  return Exit::Ok;
}

}  // namespace

Command report_command() {
  return {"report",
          "Show saved results as text, Markdown, HTML, CSV or a Perfetto trace",
          "  jetson-xfer report orin.json\n"
          "  jetson-xfer report nano.json orin-15w.json orin-maxn.json --output fleet.html\n"
          "  jetson-xfer report camera.jxr --format perfetto --output camera.perfetto.json",
          {{"FILE", "", "Saved with --json or --record; - reads standard input", true, true},
           {"--format", "text|markdown|html|csv|perfetto", "The default is text"},
           output_option(),
           json_option()},
          report};
}

}  // namespace jx
