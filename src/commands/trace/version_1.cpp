#include "commands/trace/version_1.hpp"

#include <map>

namespace jx {
namespace {

struct ProcessRecords {
  std::uint64_t number;
  std::uint64_t epoch_ns;
  std::string_view rest;
};

void interleave(const std::vector<ProcessRecords>& processes, RecordingReader& reader,
                const std::function<void(std::size_t)>& on_taken) {
  constexpr std::uint64_t kTurnNs = 20000000;
  std::multimap<std::uint64_t, ProcessRecords> by_time;
  for (const ProcessRecords& process : processes) by_time.emplace(process.epoch_ns, process);
  while (!by_time.empty()) {
    auto turn = by_time.extract(by_time.begin());
    ProcessRecords& process = turn.mapped();
    const std::string note = encode_record(Tag::Note, Note{NoteKind::Resumed, process.number});
    std::string_view unread = note;
    reader.take(RawRecord::take(unread).value());
    const std::uint64_t from_ns = turn.key();
    while (const auto record = RawRecord::take(process.rest)) {
      reader.take(*record);
      on_taken(record->bytes().size());
      if (record->tag() != Tag::Call || by_time.empty()) continue;
      turn.key() = process.epoch_ns + record->as<Call>().end_ns();
      if (turn.key() > from_ns + kTurnNs) break;
    }
    if (!process.rest.empty()) by_time.insert(std::move(turn));
  }
}

}  // namespace

void read_version_1(std::string_view records, RecordingReader& reader,
                    const std::function<void(std::size_t)>& on_taken) {
  std::vector<ProcessRecords> processes;
  while (const auto record = RawRecord::take(records)) {
    const Tag tag = record->tag();
    const bool starts_process = tag == Tag::Note && record->as<Note>().kind == NoteKind::Started;
    if (tag == Tag::Run || tag == Tag::Finish)
      interleave(std::exchange(processes, {}), reader, on_taken);
    if (starts_process)
      processes.push_back({processes.size(), record->as<Note>().number, records.substr(0, 0)});
    if (starts_process || processes.empty()) {
      reader.take(*record);
    } else {
      std::string_view& own = processes.back().rest;
      own = {own.data(), own.size() + record->bytes().size()};
    }
  }
  interleave(processes, reader, on_taken);
}

}  // namespace jx
