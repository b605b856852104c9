#include "cli/input.hpp"

#include <fcntl.h>

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/os/descriptor.hpp"
#include "base/os/files.hpp"
#include "base/text.hpp"
#include "commands/trace/trace_outcome.hpp"
#include "core/analysis/trace_lanes.hpp"

namespace jx {
namespace {

/// Its first bytes say which limit holds, so that a huge file is refused before it is read.
std::string read_saved(const std::string& path) {
  const Descriptor file(path == "-" ? ::dup(STDIN_FILENO)
                                    : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw InputError("cannot open it: " + last_error());
  constexpr std::size_t kHeadBytes = 64;
  std::string head;
  for (char byte = 0; head.size() < kHeadBytes && ::read(file.get(), &byte, 1) == 1;) head += byte;
  if (!is_recording(head) && head.size() == kHeadBytes && is_recording(to_utf8(head))) {
    throw InputError(
        "this recording was saved as text, which damages it; copy it as a binary file");
  }
  return read_all(file.get(), is_recording(head) ? kMaxRecordingBytes : kMaxJsonBytes, head);
}

/// The last `parts` of the path. With one, the file's name without its ending.
std::string label_of(const std::string& path, std::size_t parts) {
  if (path == "-") return "stdin";
  std::vector<std::string> names = split(path, '/');
  names.erase(names.begin(),
              names.end() - static_cast<std::ptrdiff_t>(std::min(parts, names.size())));
  const std::string label = join(names, "/");
  const bool is_usual = ends_with(lower(label), ".json") && label.size() > 5;
  return is_usual ? label.substr(0, label.size() - 5) : label;
}

}  // namespace

std::string input_name(const std::string& path) {
  return path == "-" ? "standard input" : "'" + path + "'";
}

void require_one_standard_input(const std::vector<std::string>& paths) {
  if (std::count(paths.begin(), paths.end(), "-") > 1) {
    throw InputError("only one file can be -, which is standard input");
  }
}

Json read_report(const std::string& path, std::vector<Lanes>* runs) {
  const std::string file = read_saved(path);
  if (!is_recording(file)) return Json::parse(file);
  const Recording recording = decode_recording(file);
  if (runs != nullptr) {
    for (const RunRecording& run : recording.runs) runs->push_back(lanes_of_run(run));
  }
  return Json::parse(to_json(report_on(recording)).dump_line());
}

std::vector<std::string> labels_of(const std::vector<std::string>& paths) {
  // One folder is enough for boards/nano/bench.json, and a whole path could name a user.
  std::vector<std::string> labels;
  std::multiset<std::string> names;
  for (const std::string& path : paths) names.insert(label_of(path, 1));
  std::multiset<std::string> used;
  for (const std::string& path : paths) {
    const bool is_shared = names.count(label_of(path, 1)) > 1;
    const std::string label = is_shared ? label_of(path, 2) : label_of(path, 1);
    used.insert(label);
    labels.push_back(used.count(label) > 1 ? strf("{} ({})", label, used.count(label)) : label);
  }
  return labels;
}

}  // namespace jx
