#include "cli/output.hpp"

#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/os/terminal.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

/// Text under such a name would be taken for a damaged file.
void refuse_ending_of_other_format(const std::string& path) {
  for (const char* ending : {".pdf", ".png", ".svg", ".docx", ".xlsx"}) {
    if (!ends_with(lower(path), ending)) continue;
    throw InputError(
        strf("--output: jetson-xfer writes no {} files. Name a .html, .md, .csv or .txt file, or "
             "give --format to write one of those under this name",
             ending));
  }
}

}  // namespace

Option json_option() {
  return {"--json", "FILE", "Save the report; - prints it instead of the text"};
}

std::optional<std::string> output_path(const Arguments& arguments, const std::string& flag,
                                       const std::vector<std::string>& others) {
  std::optional<std::string> path;
  arguments.read(flag, path, [&](const std::string& typed) {
    for (const std::string& other : others) {
      for (const std::string& file : arguments.all(other)) {
        if (typed != "-" && same_file(typed, file)) {
          throw InputError(strf("'{}' is also the file of {}", typed, other));
        }
      }
    }
    probe_output(typed);
    return typed;
  });
  return path;
}

Option output_option() {
  return {"--output", "FILE", "Write to this file, whose ending sets the default format"};
}

Destination read_destination(const Arguments& arguments, std::vector<std::string> inputs) {
  Destination destination;
  destination.path = output_path(arguments, "--output", inputs).value_or("-");
  if (!arguments.has("--format")) refuse_ending_of_other_format(destination.path);
  inputs.emplace_back("--output");
  destination.json_path = output_path(arguments, "--json", inputs);
  destination.format = format_of_path(destination.path).value_or(Format::Text);
  arguments.read("--format", destination.format, [](const std::string& name) {
    if (lower(name) == "json") throw InputError("for JSON, use --json FILE or --json -");
    return lower(name) == "md" ? Format::Markdown : parse_enum<Format>(name);
  });
  if (destination.json_path == "-" && destination.path == "-" &&
      destination.format != Format::Text) {
    throw InputError("--json - takes standard output, so give --format a file with --output");
  }
  return destination;
}

void deliver(const std::vector<Shown>& reports, const std::string& json,
             const Destination& destination) {
  const bool prints = destination.path == "-";
  const std::string text = render(reports, destination.format, prints && stdout_wants_colour());
  const auto write_text = [&] {
    if (!prints || destination.json_path != "-") write_output(destination.path, text);
  };
  // Files come first, since a closed pipe on standard output ends the process.
  if (!prints) write_text();
  try {
    if (destination.json_path) write_output(*destination.json_path, json);
  } catch (const Error&) {
    try {
      if (prints) write_text();
    } catch (const OutputClosed&) {
      // The file's failure is the one to tell of.
    }
    throw;
  }
  if (prints) write_text();
}

void publish(const Json& report, const std::optional<std::string>& json_path) {
  // From the saved bytes, so that `report FILE` gives the same text to the last digit.
  const std::string saved = report.dump();
  deliver({{"", read_any_report(Json::parse(saved))}}, saved, {Format::Text, "-", json_path});
}

}  // namespace jx
