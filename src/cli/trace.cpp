#include <algorithm>

#include "base/os/files.hpp"
#include "base/os/interrupt.hpp"
#include "cli/commands.hpp"
#include "cli/injection.hpp"
#include "cli/output.hpp"
#include "commands/trace/trace_outcome.hpp"
#include "core/platform/sampler.hpp"

namespace jx {
namespace {

/// The program may have used another device than the first.
int busiest_device(const std::vector<RunRecording>& runs) {
  std::map<std::uint32_t, std::uint64_t> busy_ns = {{0, 0}};
  for (const RunRecording& run : runs) {
    for (const ProcessRecording& process : run.processes) {
      for (const Work& work : process.work) busy_ns[work.device] += work.length_ns;
    }
  }
  const auto less_busy = [](const auto& a, const auto& b) { return a.second < b.second; };
  return static_cast<int>(std::max_element(busy_ns.begin(), busy_ns.end(), less_busy)->first);
}

/// From each run's first GPU work after --skip to its last.
std::vector<TimedStretch> gpu_stretches(const Recording& recording) {
  const auto skip_ns = static_cast<std::uint64_t>(recording.setup.config.skip_us * 1e3);
  std::vector<TimedStretch> stretches;
  for (const RunRecording& run : recording.runs) {
    TimedStretch stretch{UINT64_MAX, 0};
    for (const ProcessRecording& process : run.processes) {
      for (const Work& work : process.work) {
        if (process.epoch_ns + work.start_ns < run.start_ns + skip_ns) continue;
        stretch.from_ns = std::min(stretch.from_ns, process.epoch_ns + work.start_ns);
        stretch.to_ns = std::max(stretch.to_ns, process.epoch_ns + work.end_ns());
      }
    }
    stretches.push_back(stretch);
  }
  return stretches;
}

Exit trace(const Arguments& arguments) {
  const auto json_path = output_path(arguments, "--json", {"--record"});
  const auto record_path = output_path(arguments, "--record");
  if (record_path == "-") throw InputError("--record: a recording is binary, so name a file");
  TraceRequest request = read_program_request(arguments, "trace");
  arguments.read("--skip", request.config.skip_us, seconds_in(0, kLongestTraceUs));
  arguments.read("--runs", request.config.runs, integer_in(1, kMaxRuns));
  Recording recording;
  recording.setup.machine = prepare_injection(request);
  recording.setup.config = request.config;

  catch_interrupts();
  const Sampler sampler;
  std::string why_empty;
  while (static_cast<int>(recording.runs.size()) < request.config.runs && !interrupted() &&
         why_empty.empty()) {
    recording.runs.push_back(trace_once(request, why_empty));
    const RunRecording& run = recording.runs.back();
    if (!run.stopped && (run.signal != 0 || run.exit_status != 0)) break;
  }
  if (!why_empty.empty()) {
    recording.setup.findings.push_back(
        {"nothing-recorded", Severity::Error, Basis::Measured, "Nothing was recorded.", why_empty});
  }
  forget_interrupt();
  if (const int device = busiest_device(recording.runs); device != 0) {
    recording.setup.machine =
        describe_machine(describe_gpu_in_worker(device), recording.setup.machine.board);
  }
  recording.setup.machine.conditions = sampler.conditions(gpu_stretches(recording));

  // A recording that cannot be saved must not cost the report too.
  std::optional<Error> unsaved;
  try {
    if (record_path) write_output(*record_path, encode_recording(recording));
  } catch (const Error& error) {
    unsaved = error;
  }
  const TraceReport report = report_on(recording);
  publish(to_json(report), json_path);
  if (unsaved) throw Error(*unsaved);
  return exit_for(report);
}

}  // namespace

Command trace_command() {
  Command command{
      "trace",
      "Find the line of your program that blocks, and whether it waits or copies",
      "  jetson-xfer trace -- python3 segment.py\n"
      "  jetson-xfer trace --skip 10 --seconds 5 --record camera.jxr -- ./camera /dev/video0",
      {{"--seconds", "N", "Stop the program after this long, counted from the end of --skip"},
       {"--skip", "N", "Count the program's first N seconds as start-up"},
       {"--runs", "N", "Start it afresh N times (default 1)"},
       {"--record", "FILE", "Save a recording, which 'report FILE' analyses again"},
       inject_option(),
       json_option()},
      trace};
  command.takes_program = true;
  return command;
}

}  // namespace jx
