#include "cli/output.hpp"

#include "base/format.hpp"
#include "os/files.hpp"
#include "os/terminal.hpp"
#include "render/report_text.hpp"
#include "trace/trace_outcome.hpp"

namespace jx {

Option json_option() {
  return {"--json", "FILE", "Save the report; - prints it instead of the text"};
}

std::optional<std::string> output_path(const Arguments& arguments, const std::string& flag,
                                       const std::vector<std::string>& others) {
  std::optional<std::string> path;
  arguments.read(flag, path, [&](const std::string& typed) {
    for (const std::string& other : others) {
      if (typed != "-" && arguments.has(other) && same_file(typed, *arguments.text(other))) {
        throw InputError(strf("'{}' is also the file of {}", typed, other));
      }
    }
    probe_output(typed);
    return typed;
  });
  return path;
}

Json read_report(const std::string& path) {
  const std::string file = read_input(path, kMaxRecordingBytes);
  if (!is_recording(file)) return Json::parse(file);
  return Json::parse(to_json(report_on(decode_recording(file))).dump_line());
}

void publish(const Json& report, const std::optional<std::string>& json_path) {
  // From the saved bytes, so that `report FILE` gives the same text to the last digit.
  const std::string saved = report.dump();
  const std::string text = render_text(Json::parse(saved), stdout_wants_colour());
  // The file comes first, since a closed pipe on standard output ends the process.
  try {
    if (json_path) write_output(*json_path, saved);
  } catch (const Error&) {
    if (json_path != "-") write_output("-", text);
    throw;
  }
  if (json_path != "-") write_output("-", text);
}

}  // namespace jx
