#include "cli/input.hpp"

#include <fcntl.h>

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/os/descriptor.hpp"
#include "base/os/files.hpp"
#include "base/os/interrupt.hpp"
#include "base/text.hpp"
#include "commands/check/check_outcome.hpp"
#include "commands/trace/analysis_progress.hpp"
#include "commands/trace/recording_file.hpp"
#include "commands/trace/trace_outcome.hpp"

namespace jx {
namespace {

/// Reads on until `head` is this long, or the file ends.
void read_head(const Descriptor& file, std::size_t bytes, std::string& head) {
  for (char byte = 0; head.size() < bytes && ::read(file.get(), &byte, 1) == 1;) head += byte;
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

Json analyse_recording(const std::string& head, int fd, const AnalysisOptions& options) {
  RecordingReader recording(options);
  AnalysisProgress progress;
  catch_interrupts();
  read_recording(head, fd, recording, [&](double share_done) {
    progress.show(share_done);
    return !interrupted();
  });
  const Json report = recording.check_setup ? to_json(report_on_check(recording))
                                            : to_json(report_on_trace(recording));
  stop_catching_interrupts();
  return Json::parse(report.dump_line());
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

Json read_report(const std::string& path) {
  Json report = read_report_until_interrupt(path, {});
  if (interrupted()) throw Error(Exit::NoVerdict, "interrupted");
  return report;
}

Json read_report_until_interrupt(const std::string& path, const AnalysisOptions& options) {
  const Descriptor file(path == "-" ? ::dup(STDIN_FILENO)
                                    : ::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file) throw InputError("cannot open it: " + last_error());
  std::string head;
  read_head(file, kRecordingMagic.size() + 1, head);
  if (is_recording(head)) return analyse_recording(head, file.get(), options);
  constexpr std::size_t kMagicAsTextBytes = 46;  // In UTF-16, with its mark.
  read_head(file, kMagicAsTextBytes, head);
  if (head.size() == kMagicAsTextBytes && is_recording(to_utf8(head))) {
    throw InputError(
        "this recording was saved as text, which damages it; copy it as a binary file");
  }
  return Json::parse(read_all(file.get(), kMaxJsonBytes, head));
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
