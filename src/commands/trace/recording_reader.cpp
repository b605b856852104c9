#include "commands/trace/recording_reader.hpp"

#include <limits>

#include "base/text.hpp"

namespace jx {
namespace {

/// Over a hundred days, and exact as a double.
constexpr std::uint64_t kLatestNs = std::uint64_t{1} << 53U;

bool is_memory(MemoryKind kind) {
  return kind >= MemoryKind::Device && kind <= MemoryKind::Array;
}

template <class Timed>
void require_times(const Timed& record) {
  require_sound(record.start_ns < kLatestNs && record.length_ns < kLatestNs, "a time is absurd");
}

void require_line(std::uint32_t line) {
  require_sound(line <= std::numeric_limits<int>::max(), "a line is absurd");
}

}  // namespace

void RecordingReader::take(const RawRecord& record) {
  switch (record.tag()) {
    case Tag::Setup:
      return take_setup(record.as<Text>().text);
    case Tag::Run:
      require_sound(trace_setup || check_setup, "a run comes before its setup");
      end_run();
      runs.emplace_back();
      run_is_open_ = true;
      return take_run(record.as<RecordedRun>());
    case Tag::RunEnd:
      take_run(record.as<RecordedRun>());
      return end_run();
    case Tag::Finish:
      is_whole = true;
      return;
    case Tag::Note:
      return take_note(record.as<Note>());
    default:
      return take_for_process(record);
  }
}

void RecordingReader::end_run() {
  process_ = nullptr;
  if (std::exchange(run_is_open_, false) && trace_setup) analyser.end_run(runs.back());
}

void RecordingReader::take_setup(const std::string& json) {
  const Json setup = Json::parse(json);
  if (report_kind(setup) == CheckConfig::kKind) {
    check_setup = setup.as<CheckReport>();
  } else {
    trace_setup = setup.as<TraceReport>();
    analyser.set_up(trace_setup->machine.attributes,
                    {trace_setup->config.skip_us, trace_setup->config.frame_end},
                    trace_setup->config.way == Way::Proxy);
  }
  require_sound(!trace_setup || !check_setup, "it is of both a trace and a check");
}

void RecordingReader::take_run(const RecordedRun& run) {
  require_sound(run_is_open_, "a record is outside any run");
  require_sound(run.exit_status < 256 && run.signal < 256, "an exit status is absurd");
  // Swapping keeps each process at its address, which the analyser holds.
  RecordedRun given = run;
  given.processes.swap(runs.back().processes);
  runs.back() = std::move(given);
}

void RecordingReader::take_note(const Note& note) {
  require_sound(run_is_open_, "a record is outside any run");
  std::deque<RecordedProcess>& processes = runs.back().processes;
  if (note.kind == NoteKind::Started) {
    process_ = &processes.emplace_back();
    process_->epoch_ns = note.number;
  } else if (note.kind == NoteKind::Resumed) {
    process_ = note.number < processes.size() ? &processes[note.number] : nullptr;
  }
  require_sound(process_ != nullptr, "a record is outside any process");
  if (note.kind == NoteKind::Lost)
    process_->lost += std::min<std::uint64_t>(note.number, 1U << 31U);
  if (note.kind == NoteKind::UnknownPython) process_->unknown_python = note.text;
  if (note.kind > NoteKind::Resumed) ++skipped;
  if (note.kind == NoteKind::Ended) process_->ended = true;
}

template <class SampleOrRange>
void RecordingReader::take_of_thread(const SampleOrRange& record) {
  require_times(record);
  require_sound(record.site < process_->sites.size(), "a sample names something unknown");
  if (trace_setup) analyser.add_of_thread(runs.back(), *process_, record);
}

void RecordingReader::take_for_process(const RawRecord& record) {
  if (record.tag() < Tag::Setup || record.tag() > Tag::Ranges) return void(++skipped);
  require_sound(process_ != nullptr, "a record is outside any process");
  switch (record.tag()) {
    case Tag::Name:
      process_->names.push_back(record.as<Text>().text);
      break;
    case Tag::Site:
      process_->sites.push_back(record.as<Site>());
      require_line(process_->sites.back().line);
      for (const UsersLine& step : process_->sites.back().path) require_line(step.line);
      break;
    case Tag::Call:
      return take_call(record.as<Call>());
    case Tag::Calls:
      return record.for_each_row<Call>([&](const Call& call) { take_call(call); });
    case Tag::Work:
      return take_work(record.as<Work>());
    case Tag::Works:
      return record.for_each_row<Work>([&](const Work& work) { take_work(work); });
    case Tag::Samples:
      return record.for_each_row<ThreadSample>([&](const ThreadSample& sample) {
        require_sound(sample.fault_ns < kLatestNs, "a time is absurd");
        if (sample.kind > SampleKind::Tick) return void(++skipped);
        take_of_thread(sample);
        if (counter) counter->add(*process_, runs.back().offset_ns_of(*process_), sample);
      });
    case Tag::Ranges:
      return record.for_each_row<NamedRange>([&](const NamedRange& range) {
        take_of_thread(range);
        if (counter) counter->add(*process_, runs.back().offset_ns_of(*process_), range);
      });
    case Tag::Sighting:
      return take_sighting(record.as<HazardSighting>());
    default:
      const auto count = record.as<Count>();
      if (static_cast<std::size_t>(count.kind) >= kCountedKinds) return void(++skipped);
      process_->counts.at(static_cast<std::size_t>(count.kind)) = count.value;
  }
  require_sound(
      std::max(process_->names.size(), process_->sites.size()) <= kMostNamesOrSites + 1000,
      "a process has too many names or sites");
}

void RecordingReader::take_call(Call call) {
  if (!call.is_saved()) return void(++skipped);
  require_times(call);
  require_sound(call.name < process_->names.size() && call.site < process_->sites.size() &&
                    call.cpu_ns < kLatestNs,
                "a call names something unknown");
  // Version 1 has one kind for all that CUPTI does not time.
  if (call.kind == CallKind::HostFunction &&
      starts_with(process_->names[call.name], "cuMemPrefetch"))
    call.kind = CallKind::Prefetch;
  ++process_->calls;
  if (counter) counter->add(*process_, runs.back().offset_ns_of(*process_), call);
  if (trace_setup) analyser.add(runs.back(), *process_, call);
}

void RecordingReader::take_work(const Work& work) {
  if (work.kind > WorkKind::Copy || !is_memory(work.from) || !is_memory(work.to))
    return void(++skipped);
  require_times(work);
  require_sound(work.name < process_->names.size() &&
                    (work.kind == WorkKind::Kernel || work.size < kLatestNs >> 12U),
                "GPU work names something unknown");
  if (trace_setup) analyser.add(runs.back(), *process_, work);
}

void RecordingReader::take_sighting(const HazardSighting& sighting) {
  if (static_cast<std::size_t>(sighting.kind) >= EnumNames<HazardKind>::names().size() ||
      !is_memory(sighting.memory)) {
    return void(++skipped);
  }
  std::vector<EarlierCall> calls = sighting.others;
  calls.push_back({sighting.site, sighting.name});
  calls.push_back({sighting.buffer_site});
  for (const EarlierCall& call : calls) {
    require_sound(call.site < process_->sites.size() && call.name < process_->names.size(),
                  "a hazard names something unknown");
  }
  process_->sightings[sighting.number] = sighting;
}

}  // namespace jx
