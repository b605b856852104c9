#pragma once

#include <map>

#include "commands/trace/trace_outcome.hpp"

namespace jx {

/// Writes the recording of a program with one GPU that runs each stream's work back to back. Times
/// are in microseconds, and a line of the program is given by its number.
class FakeProcess {
 public:
  FakeProcess() {
    process.ended = true;
    for (std::uint32_t line = 1; line < 10; ++line) {
      process.sites.push_back({true, "app.py", line, "main", "", "torch", "", {}});
    }
  }

  void launch(const std::string& kernel, std::uint64_t us, std::uint64_t stream = kLegacyStream) {
    enqueue(add_call(ApiKind::Launch, kernel, 0, stream), us);
  }

  /// A blocking download on the legacy stream, which ends 10 us after its transfer.
  void download(std::uint32_t line, std::uint64_t bytes, std::uint64_t us,
                MemoryKind to = MemoryKind::Pageable) {
    ApiCall& call = add_call(ApiKind::Copy, "cuMemcpyDtoH", line, kLegacyStream);
    call.flags = api_flag::kSynchronous;
    Work& work = enqueue(call, us);
    work.kind = WorkKind::Copy;
    work.size = bytes;
    work.to = to;
    end(call, work.end_ns() + 10000);
  }

  void sync(std::uint32_t line, std::uint64_t stream = kLegacyStream) {
    ApiCall& call = add_call(ApiKind::SyncStream, "cuStreamSynchronize", line, stream);
    end(call, std::max(call.end_ns(), busy_until_ns_[stream] + 10000));
  }

  void pause(std::uint64_t us) { now_ns_ += 1000 * us; }

  Recording recording(const std::optional<DeviceTraits>& device = std::nullopt) const {
    Recording made{{}, {RunRecording{}}, true};
    made.setup.machine.attributes = device;
    made.runs[0].processes = {process};
    return made;
  }

  TraceReport report(const std::optional<DeviceTraits>& device = std::nullopt) const {
    return report_on(recording(device));
  }

  ProcessRecording process;

 private:
  ApiCall& add_call(ApiKind kind, const std::string& name, std::uint32_t line,
                    std::uint64_t stream) {
    if (names_.count(name) == 0) {
      names_[name] = static_cast<std::uint32_t>(process.names.size());
      process.names.push_back(name);
    }
    const auto id = static_cast<std::uint32_t>(process.calls.size() + 1);
    process.calls.push_back({kind, 0, 1, id, 1, names_[name], now_ns_, 5000, stream, 0, line});
    now_ns_ += 5000;
    return process.calls.back();
  }

  Work& enqueue(const ApiCall& call, std::uint64_t us) {
    std::uint64_t& free_ns = busy_until_ns_[call.stream];
    process.work.push_back(
        {WorkKind::Kernel, call.correlation, 0, call.name, std::max(free_ns, now_ns_), 1000 * us});
    free_ns = process.work.back().end_ns();
    return process.work.back();
  }

  void end(ApiCall& call, std::uint64_t ns) {
    call.length_ns = ns - call.start_ns;
    now_ns_ = ns;
  }

  std::uint64_t now_ns_ = 1000;
  std::map<std::string, std::uint32_t> names_;
  std::map<std::uint64_t, std::uint64_t> busy_until_ns_;
};

}  // namespace jx
