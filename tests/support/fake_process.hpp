#pragma once

#include <map>

#include "base/random.hpp"
#include "commands/trace/trace_outcome.hpp"

namespace jx {

/// Gives a reader all the whole records in `bytes`.
inline void feed(std::string_view bytes, RecordingReader& reader) {
  while (const auto record = RawRecord::take(bytes)) reader.take(*record);
}

/// Makes the records of a program with one GPU that runs each stream's work back to back. Times are
/// in microseconds, and a line of the program is given by its number.
class FakeProcess {
 public:
  FakeProcess() {
    for (std::uint32_t line = 1; line < 10; ++line) {
      sites.push_back({true, "app.py", line, "main", "", "torch"});
      sites.back().path = {{"app.py", line, "main"}};
    }
  }

  void launch(const std::string& kernel, std::uint64_t us, Id stream = kLegacyStream) {
    enqueue(add_call(CallKind::Launch, kernel, 0, stream), us);
  }

  void launch_from(std::uint32_t line, const std::string& kernel, std::uint64_t us) {
    launch(kernel, us);
    calls.back().site = line;
    calls.back().flags = call_flag::kNotHeldUp;
  }

  /// A blocking download on the legacy stream, which ends 10 us after its transfer.
  void download(std::uint32_t line, std::uint64_t bytes, std::uint64_t us,
                MemoryKind to = MemoryKind::Pageable) {
    Call& call = add_call(CallKind::Copy, "cuMemcpyDtoH", line, kLegacyStream);
    call.flags = call_flag::kSynchronous;
    Work& copy = enqueue(call, us);
    copy.kind = WorkKind::Copy;
    copy.size = bytes;
    copy.to = to;
    end(call, copy.end_ns() + 10000);
  }

  void upload(std::uint32_t line, std::uint64_t bytes, std::uint64_t us) {
    download(line, bytes, us, MemoryKind::Device);
    work.back().from = MemoryKind::Pinned;
  }

  /// A download to pinned memory that does not block, and then an event.
  void download_before(Id event, std::uint32_t line, std::uint64_t bytes, std::uint64_t us) {
    Work& copy = enqueue(add_call(CallKind::Copy, "cuMemcpyDtoHAsync", line, kLegacyStream), us);
    copy.kind = WorkKind::Copy;
    copy.size = bytes;
    copy.to = MemoryKind::Pinned;
    add_call(CallKind::RecordEvent, "cuEventRecord", 0, kLegacyStream).event = event;
    events_ns_[event] = copy.end_ns();
  }

  void sync_event(Id event, std::uint32_t line) {
    Call& call = add_call(CallKind::SyncEvent, "cuEventSynchronize", line, kLegacyStream);
    call.event = event;
    end(call, std::max(call.end_ns(), events_ns_[event] + 10000));
  }

  void sync(std::uint32_t line, Id stream = kLegacyStream) {
    Call& call = add_call(CallKind::SyncStream, "cuStreamSynchronize", line, stream);
    end(call, std::max(call.end_ns(), busy_until_ns_[stream] + 10000));
  }

  /// Any other call, which takes this long. With `waits`, that is after the legacy stream's work.
  Call& call(CallKind kind, const std::string& name, std::uint32_t line, std::uint64_t us,
             bool waits = false) {
    Call& made = add_call(kind, name, line, kLegacyStream);
    end(made, std::max(made.start_ns, waits ? busy_until_ns_[kLegacyStream] : 0) + 1000 * us);
    return made;
  }

  /// Keeps the legacy stream busy with something that is not timed.
  void occupy(std::uint64_t us) {
    std::uint64_t& free_ns = busy_until_ns_[kLegacyStream];
    free_ns = std::max(free_ns, now_ns_) + 1000 * us;
  }

  void pause(std::uint64_t us) { now_ns_ += 1000 * us; }

  // These two are pauses that a sampler sees.
  void compute(std::uint32_t line, std::uint64_t us) { look_for(SampleKind::Running, line, us); }
  void sleep(std::uint32_t line, std::uint64_t us) { look_for(SampleKind::Asleep, line, us); }

  template <class Body>
  void in_range(const std::string& name, Body body) {
    const std::uint64_t start_ns = now_ns_;
    body();
    sites.emplace_back().range = name;
    ranges_.push_back(
        {thread, static_cast<std::uint32_t>(sites.size()), start_ns, now_ns_ - start_ns});
  }

  /// The process's own records. Each call is written as it returns, and work `delay_us` after it
  /// has ended. With `late_name`, only that kernel is delayed.
  std::string records(std::uint64_t delay_us = 0, const std::string& late_name = "") const {
    std::string bytes = encode_record(Tag::Note, Note{NoteKind::Started});
    for (std::size_t i = 1; i < names_.size(); ++i)
      bytes += encode_record(Tag::Name, Text{names_[i]});
    for (const Site& site : sites) bytes += encode_record(Tag::Site, site);
    std::multimap<std::uint64_t, std::string> by_time;
    for (const Work& done : work) {
      const bool is_late = late_name.empty() || names_[done.name] == late_name;
      by_time.emplace(done.end_ns() + (is_late ? 1000 * delay_us : 0),
                      encode_record(Tag::Work, done));
    }
    for (const Call& made : calls) by_time.emplace(made.end_ns(), encode_record(Tag::Call, made));
    for (const ThreadSample& sample : samples_)
      by_time.emplace(sample.end_ns(),
                      encode_record(Tag::Samples, batch_of<ThreadSample>({sample})));
    for (const NamedRange& range : ranges_)
      by_time.emplace(range.start_ns + range.length_ns,
                      encode_record(Tag::Ranges, batch_of<NamedRange>({range})));
    for (const auto& record : by_time) bytes += record.second;
    return ended ? bytes + encode_record(Tag::Note, Note{NoteKind::Ended}) : bytes;
  }

  /// A whole recording's records, with `processes` as those of its one run.
  std::string recording_of(const std::string& processes) const {
    return encode_record(Tag::Setup, Text{to_json(setup).dump_line()}) +
           encode_record(Tag::Run, run) + processes + encode_record(Tag::Finish, Text{});
  }

  static TraceReport report_on(std::string_view recording, const AnalysisOptions& options = {}) {
    RecordingReader reader(options);
    feed(recording, reader);
    reader.end_run();
    return report_on_trace(reader);
  }

  TraceReport report(const std::optional<DeviceTraits>& device = std::nullopt) const {
    FakeProcess on_device = *this;
    on_device.setup.machine.attributes = device;
    return report_on(on_device.recording_of(records()));
  }

  TraceReport setup;
  RecordedRun run;
  bool ended = true;
  std::uint32_t thread = 1;  ///< The thread that makes the calls from here on.
  std::vector<Site> sites;
  std::vector<Call> calls;
  std::vector<Work> work;

 private:
  Call& add_call(CallKind kind, const std::string& name, std::uint32_t line, Id stream) {
    const auto number =
        static_cast<std::uint32_t>(std::find(names_.begin(), names_.end(), name) - names_.begin());
    if (number == names_.size()) names_.push_back(name);
    const auto id = static_cast<std::uint32_t>(calls.size() + 1);
    calls.push_back({kind, line, 1, stream, 0, 0, thread, number, id, 0, now_ns_, 5000});
    now_ns_ += 5000;
    return calls.back();
  }

  Work& enqueue(const Call& call, std::uint64_t us) {
    std::uint64_t& free_ns = busy_until_ns_[call.stream];
    work.push_back(
        {WorkKind::Kernel, call.correlation, 0, call.name, std::max(free_ns, now_ns_), 1000 * us});
    free_ns = work.back().end_ns();
    return work.back();
  }

  void look_for(SampleKind kind, std::uint32_t line, std::uint64_t us) {
    const std::uint64_t start_ns = std::exchange(now_ns_, now_ns_ + 1000 * us);
    while (look_ns_ + period_ns_ <= now_ns_) {
      if (look_ns_ + period_ns_ > start_ns)
        samples_.push_back({kind, thread, line, look_ns_, period_ns_});
      look_ns_ +=
          std::exchange(period_ns_, static_cast<unsigned>(jitter_.between(500000, 1500000)));
    }
  }

  void end(Call& call, std::uint64_t ns) {
    call.length_ns = ns - call.start_ns;
    now_ns_ = ns;
  }

  std::uint64_t now_ns_ = 1000;
  std::uint64_t look_ns_ = 0;
  std::uint64_t period_ns_ = 1000000;
  Random jitter_{7};
  std::vector<ThreadSample> samples_;
  std::vector<NamedRange> ranges_;
  std::vector<std::string> names_ = {""};
  std::map<Id, std::uint64_t> busy_until_ns_;
  std::map<Id, std::uint64_t> events_ns_;
};

/// The ids of the report's findings, separated by spaces.
inline std::string finding_ids_of(const TraceReport& report) {
  std::string ids;
  for (const Finding& finding : report.findings) ids += (ids.empty() ? "" : " ") + finding.id;
  return ids;
}

}  // namespace jx
