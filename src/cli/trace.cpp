#include "base/os/interrupt.hpp"
#include "cli/commands.hpp"
#include "cli/injection.hpp"
#include "cli/output.hpp"
#include "commands/trace/cost_job.hpp"
#include "commands/trace/trace_outcome.hpp"
#include "core/changes/predictor.hpp"
#include "core/platform/sampler.hpp"

namespace jx {
namespace {

Exit trace(const Arguments& arguments) {
  const auto json_path = output_path(arguments, "--json", {"--record"});
  const auto record_path = recording_path(arguments);
  TraceRequest request = read_program_request(arguments, "trace");
  read_loop_rules(arguments, request.config);
  arguments.read("--runs", request.config.runs, integer_in(1, kMaxRuns));
  request.config.predicts = !arguments.has("--no-predict");
  TraceReport setup;
  setup.machine = prepare_injection(request);
  setup.config = request.config;

  prepare_to_record();
  const Sampler sampler;
  LiveRecording recording(record_path, true);
  TraceAnalyser& analyser = recording.reader.analyser;
  record_setup(to_json(setup), recording);
  std::uint32_t described_device = 0;
  std::vector<TimedStretch> stretches;
  for (int runs_left = request.config.runs; runs_left > 0 && !interrupted(); --runs_left) {
    const RecordedRun run = trace_once(request, recording);
    const auto real_time = [&](double us) {
      return run.start_ns + static_cast<std::uint64_t>(us * 1e3);
    };
    stretches.push_back(
        {real_time(analyser.working().start_us), real_time(analyser.working().end_us)});
    if (run.failed() || !run.why_empty.empty() || run.has_unread_records || interrupted())
      runs_left = 0;
    forget_interrupt();
    // The program may have used another device than the first.
    if (const auto device = analyser.busiest_device(); device != described_device) {
      setup.machine =
          describe_machine(describe_gpu_by_driver_in_worker(device), setup.machine.board);
      record_setup(to_json(setup), recording);
      described_device = device;
    }
    recording.add(Tag::RunEnd, run);
  }
  forget_interrupt();
  setup.machine.conditions = sampler.conditions(stretches);
  if (request.config.predicts) {
    const WantedCosts wanted = RatePredictor(analyser.finish()).wanted_costs();
    if (wanted.any())
      setup.costs = measure_costs(wanted, static_cast<int>(described_device), request);
    forget_interrupt();
  }
  record_setup(to_json(setup), recording);

  const std::optional<Error> unsaved = recording.finish();
  const TraceReport report = report_on_trace(recording.reader);
  return deliver_run(to_json(report), exit_for(report), json_path, unsaved, recording);
}

}  // namespace

Command trace_command() {
  Command command{
      "trace",
      "Show where your program's frame goes, line by line, and what limits it",
      "  jetson-xfer trace -- python3 segment.py\n"
      "  jetson-xfer trace --skip 10 --seconds 5 --record camera.jxr -- ./camera /dev/video0",
      {{"--seconds", "N", "Stop the program after this long, counted from the end of --skip"},
       frames_option(),
       {"--frame-end", "WHERE",
        "End each frame at this FILE:LINE, which calls CUDA, or NVTX range"},
       {"--skip", "N", "Count the program's first N seconds as start-up"},
       {"--runs", "N", "Start it afresh N times (default 1)"},
       {"--no-predict", "", "Predict no rates, and so time nothing after the program has ended"},
       record_option(),
       private_option(),
       own_code_option(),
       inject_option(),
       json_option()},
      trace};
  command.takes_program = true;
  return command;
}

}  // namespace jx
