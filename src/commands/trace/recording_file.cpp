#include "commands/trace/recording_file.hpp"

#include <algorithm>
#include <limits>

#include "base/format.hpp"
#include "base/sorting.hpp"
#include "base/text.hpp"
#include "core/model/record_encoding.hpp"

namespace jx {
namespace {

constexpr std::string_view kMagic = "jetson-xfer recording\n";
constexpr std::uint64_t kRecordingVersion = 1;

/// Over a hundred days, and exact as a double.
constexpr std::uint64_t kLatestNs = std::uint64_t{1} << 53U;

void require_sound(bool holds, const char* what) {
  if (!holds) throw InputError(strf("the recording is damaged: {}", what));
}

/// Nothing if the bytes end first.
std::optional<std::uint64_t> take_varint(std::string_view& bytes) {
  std::uint64_t value = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    require_sound(i < 10, "a number is too long");
    const auto byte = static_cast<unsigned char>(bytes[i]);
    value |= std::uint64_t{byte & 0x7fU} << (7 * i);
    if (byte >= 0x80) continue;
    bytes.remove_prefix(i + 1);
    return value;
  }
  return std::nullopt;
}

class FieldReader {
 public:
  explicit FieldReader(std::string_view bytes) : bytes_(bytes) {}

  template <class Fields>
  Fields record() {
    Fields fields;
    Fields::fields(fields, [this](auto&... field) { (this->get(field), ...); });
    return fields;
  }

 private:
  template <class Number>
  void get(Number& number) {
    const auto value = take_varint(bytes_);
    require_sound(value.has_value(), "a record lacks a field");
    number = static_cast<Number>(*value);
    require_sound(static_cast<std::uint64_t>(number) == *value, "a number is out of range");
  }

  void get(std::string& text) {
    text = bytes_.substr(0, length());
    bytes_.remove_prefix(text.size());
  }

  template <class Item>
  void get(std::vector<Item>& items) {
    for (std::size_t left = length(); left > 0; --left) items.push_back(record<Item>());
  }

  std::size_t length() {
    std::size_t count = 0;
    get(count);
    require_sound(count <= bytes_.size(), "a length runs past its record");
    return count;
  }

  std::string_view bytes_;
};

/// Calls `take` with each whole record's tag and a reader of its fields.
template <class Take>
void for_each_record(std::string_view bytes, Take take) {
  while (!bytes.empty()) {
    const auto tag = static_cast<Tag>(bytes[0]);
    bytes.remove_prefix(1);
    const auto length = take_varint(bytes);
    if (!length || *length > bytes.size()) return;
    take(tag, FieldReader(bytes.substr(0, *length)));
    bytes.remove_prefix(*length);
  }
}

bool starts_process(Tag tag, FieldReader fields) {
  return tag == Tag::Note && fields.record<Note>().kind == NoteKind::Started;
}

/// How many calls and how much work each process has. Growing by doubling would cost more time, and
/// half as much memory again.
std::vector<std::pair<std::size_t, std::size_t>> count_by_process(std::string_view records) {
  std::vector<std::pair<std::size_t, std::size_t>> counts = {{0, 0}};
  for_each_record(records, [&](Tag tag, FieldReader fields) {
    if (starts_process(tag, fields)) counts.emplace_back(0, 0);
    if (tag == Tag::Call) ++counts.back().first;
    if (tag == Tag::Work) ++counts.back().second;
  });
  return counts;
}

void make_room(const std::pair<std::size_t, std::size_t>& counts, ProcessRecording& process) {
  process.calls.reserve(counts.first);
  process.work.reserve(counts.second);
}

void add_note(const Note& note, ProcessRecording& process) {
  if (note.kind == NoteKind::Started) process.epoch_ns = note.number;
  if (note.kind == NoteKind::Ended) process.ended = true;
  if (note.kind == NoteKind::Lost) process.lost += std::min<std::uint64_t>(note.number, 1U << 31U);
  if (note.kind == NoteKind::UnknownPython) process.unknown_python = note.text;
}

bool is_memory(MemoryKind kind) {
  return kind >= MemoryKind::Device && kind <= MemoryKind::Array;
}

void add_sighting(const HazardSighting& sighting, ProcessRecording& process) {
  std::vector<Party> parties = sighting.others;
  parties.push_back({sighting.site, sighting.name});
  parties.push_back({sighting.buffer_site});
  for (const Party& party : parties) {
    require_sound(party.site < process.sites.size() && party.name < process.names.size(),
                  "a hazard names something unknown");
  }
  require_sound(sighting.kind >= HazardKind::HostReadInFlight &&
                    sighting.kind <= HazardKind::LateError &&
                    sighting.doubt <= Doubt::DriverForgave && is_memory(sighting.memory),
                "a hazard is of an unknown kind");
  process.sightings[sighting.number] = sighting;
}

void add_record(Tag tag, FieldReader fields, ProcessRecording& process) {
  const auto require_times = [](const auto& record) {
    require_sound(record.start_ns < kLatestNs && record.length_ns < kLatestNs, "a time is absurd");
  };
  if (tag == Tag::Call) {
    const auto call = fields.record<ApiCall>();
    require_times(call);
    require_sound(call.kind <= ApiKind::CreateStream && call.name < process.names.size() &&
                      call.site < process.sites.size() && call.cpu_ns < kLatestNs,
                  "a call names something unknown");
    process.calls.push_back(call);
  } else if (tag == Tag::Work) {
    const auto work = fields.record<Work>();
    require_times(work);
    require_sound(work.kind <= WorkKind::Copy && work.name < process.names.size() &&
                      is_memory(work.from) && is_memory(work.to) &&
                      (work.kind == WorkKind::Kernel || work.size < kLatestNs >> 12U),
                  "GPU work names something unknown");
    process.work.push_back(work);
  } else if (tag == Tag::Name) {
    process.names.push_back(fields.record<Name>().text);
  } else if (tag == Tag::Site) {
    process.sites.push_back(fields.record<Site>());
    require_sound(process.sites.back().line <= std::numeric_limits<int>::max(), "a line is absurd");
  } else if (tag == Tag::Note) {
    add_note(fields.record<Note>(), process);
  } else if (tag == Tag::Sighting) {
    add_sighting(fields.record<HazardSighting>(), process);
  } else if (tag == Tag::Count) {
    const auto count = fields.record<Count>();
    require_sound(count.kind <= Counted::Detached, "a count is of an unknown kind");
    process.counts.at(static_cast<std::size_t>(count.kind)) = count.value;
  }
}

/// Each call comes after the work that ended before it, so any prefix can be analysed.
void append_process(std::string& out, const ProcessRecording& process) {
  append_record(out, Tag::Note, Note{NoteKind::Started, process.epoch_ns, ""});
  if (process.lost > 0) append_record(out, Tag::Note, Note{NoteKind::Lost, process.lost, ""});
  if (!process.unknown_python.empty()) {
    append_record(out, Tag::Note, Note{NoteKind::UnknownPython, 0, process.unknown_python});
  }
  for (std::size_t i = 1; i < process.names.size(); ++i) {
    append_record(out, Tag::Name, Name{process.names[i]});
  }
  for (std::size_t i = 1; i < process.sites.size(); ++i)
    append_record(out, Tag::Site, process.sites[i]);
  std::vector<Work> work = process.work;
  sort_by(work, [](const Work& done) { return done.end_ns(); });
  auto next = work.begin();
  for (const ApiCall& call : process.calls) {
    for (; next != work.end() && next->end_ns() <= call.end_ns(); ++next) {
      append_record(out, Tag::Work, *next);
    }
    append_record(out, Tag::Call, call);
  }
  for (; next != work.end(); ++next) append_record(out, Tag::Work, *next);
  if (process.ended) append_record(out, Tag::Note, Note{NoteKind::Ended, 0, ""});
}

}  // namespace

bool is_recording(std::string_view file) {
  return starts_with(file, kMagic.substr(0, kMagic.size() - 1));
}

std::string encode_recording(const Recording& recording) {
  std::string out(kMagic);
  encoding::put(out, kRecordingVersion);
  append_record(out, Tag::Setup, Name{to_json(recording.setup).dump_line()});
  for (const RunRecording& run : recording.runs) {
    append_record(out, Tag::Run, run);
    for (const ProcessRecording& process : run.processes) append_process(out, process);
  }
  if (recording.whole) append_record(out, Tag::Finish, Name{});
  return out;
}

Recording decode_recording(std::string_view file) {
  require_sound(starts_with(file, kMagic) || file.size() < kMagic.size(),
                "its line ends have been changed, so it was copied as text");
  file.remove_prefix(std::min(file.size(), kMagic.size()));
  const std::uint64_t version = take_varint(file).value_or(kRecordingVersion);
  if (version != kRecordingVersion) {
    throw InputError(
        strf("it is a recording of version {}, and this jetson-xfer reads {}; update it", version,
             kRecordingVersion));
  }
  Recording recording{{}, {}, false};
  bool has_setup = false;
  const auto counts = count_by_process(file);
  std::size_t started = 0;
  for_each_record(file, [&](Tag tag, FieldReader fields) {
    if (tag == Tag::Setup) {
      recording.setup = Json::parse(fields.record<Name>().text).as<TraceReport>();
      has_setup = true;
    } else if (tag == Tag::Run) {
      recording.runs.push_back(fields.record<RunRecording>());
      require_sound(recording.runs.back().exit_status < 256 && recording.runs.back().signal < 256,
                    "an exit status is absurd");
    } else if (tag == Tag::Finish) {
      recording.whole = true;
    } else if (tag >= Tag::Note && tag <= Tag::Work) {
      require_sound(!recording.runs.empty(), "a record is outside any run");
      std::vector<ProcessRecording>& processes = recording.runs.back().processes;
      if (starts_process(tag, fields)) make_room(counts.at(++started), processes.emplace_back());
      require_sound(!processes.empty(), "a record is outside any process");
      add_record(tag, fields, processes.back());
    }
  });
  if (!has_setup) throw InputError("the recording is truncated before its first record");
  return recording;
}

ProcessRecording decode_process(std::string_view records) {
  ProcessRecording process;
  make_room(count_by_process(records).back(), process);
  for_each_record(records, [&](Tag tag, FieldReader fields) { add_record(tag, fields, process); });
  return process;
}

}  // namespace jx
