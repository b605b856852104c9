#include "commands/trace/process_findings.hpp"

#include "base/text.hpp"
#include "core/model/catalogue.hpp"

namespace jx {
namespace {

using FateAndCause = std::pair<Fate, std::string>;

std::map<FateAndCause, std::vector<std::string>> names_by_fate(const RecordingReader& recording) {
  std::map<FateAndCause, std::vector<std::string>> names;
  for (const RecordedRun& run : recording.runs) {
    for (const UnfinishedProcess& process : run.unfinished) {
      const std::string cause = process.fate == Fate::Unwritten ? process.cause : "";
      names[{process.fate, cause}].push_back(strf("{} (pid {})", process.name, process.pid));
    }
  }
  return names;
}

Finding word_fate(const Phrase& phrase, std::vector<std::string> names, const std::string& cause) {
  constexpr std::size_t kMostNamed = 5;
  const std::size_t count = names.size();
  if (count > kMostNamed) {
    names.resize(kMostNamed);
    names.push_back(strf("{} more", count - kMostNamed));
  }
  return word_finding(phrase, fact("who", join_prose(names)), fact("cause", cause),
                      fact("was", count == 1 ? "was" : "were"),
                      fact("records", count_of(count, "record")));
}

Phrase phrase_for(Fate fate) {
  switch (fate) {
    case Fate::NotFollowed:
      return {FindingId::NotFollowed};
    case Fate::StillRunning:
      return {FindingId::Incomplete, "still running"};
    case Fate::Killed:
      return {FindingId::Incomplete, "killed"};
    case Fate::Unwritten:
      return {FindingId::RecordsLost, "unwritable"};
  }
  return {FindingId::Incomplete, "newer"};
}

void add_fates(const RecordingReader& recording, bool used_cuda, std::vector<Finding>& findings) {
  for (const auto& group : names_by_fate(recording)) {
    const Fate fate = group.first.first;
    if ((fate != Fate::NotFollowed) == used_cuda)
      findings.push_back(word_fate(phrase_for(fate), group.second, group.first.second));
  }
}

}  // namespace

std::vector<Finding> unfinished_processes(const RecordingReader& recording) {
  std::vector<Finding> findings;
  add_fates(recording, true, findings);
  return findings;
}

void add_processes_not_followed(const RecordingReader& recording, std::vector<Finding>& findings) {
  add_fates(recording, false, findings);
}

}  // namespace jx
