#include "base/os/files.hpp"
#include "base/os/interrupt.hpp"
#include "cli/commands.hpp"
#include "cli/injection.hpp"
#include "cli/output.hpp"
#include "commands/check/check_outcome.hpp"
#include "commands/check/guard_trial.hpp"
#include "commands/check/suppressions.hpp"
#include "commands/trace/preflight.hpp"
#include "core/model/injection.hpp"

namespace jx {
namespace {

/// Only a GPU that reaches pageable memory can be using the CPU's page tables. After one trial has
/// faulted it, no other is made.
std::string letters_for_open_pages(const std::optional<DeviceTraits>& device) {
  if (!device || !device->pageable_memory_access) return "";
  if (!gpu_ignores_protection_in_worker(MemoryKind::Pinned))
    return {injection::kLeavePinnedOpen, injection::kLeaveManagedOpen};
  if (!device->concurrent_managed_access || gpu_ignores_protection_in_worker(MemoryKind::Managed))
    return "";
  return {injection::kLeaveManagedOpen};
}

std::string letters_for(const CheckReport& setup) {
  const CheckConfig& config = setup.config;
  const std::optional<DeviceTraits> rules =
      config.target ? traits_of(*config.target) : setup.machine.attributes;
  std::string letters = "+";  // an empty variable is easily lost
  if (rules && !rules->concurrent_managed_access) letters += injection::kExclusiveManaged;
  if (setup.told_concurrent_managed_access) letters += injection::kDenyConcurrentAccess;
  if (config.serialize) letters += injection::kSerialize;
  if (!config.parameter_sizes) letters += injection::kNoSizeQueries;
  if (config.frames) letters += injection::kCountFrames;
  return letters + letters_for_open_pages(setup.machine.attributes);
}

Exit check(const Arguments& arguments) {
  const auto json_path = output_path(arguments, "--json", {"--suppress", "--record"});
  const auto record_path = recording_path(arguments, {"--suppress"});
  CheckReport setup;
  CheckConfig& config = setup.config;
  arguments.read("--for", config.target, parse_enum<Target>);
  config.serialize = arguments.has("--serialize");
  config.parameter_sizes = !arguments.has("--no-size-queries");
  if (const auto path = arguments.text("--suppress")) {
    if (*path == "-")
      throw InputError("--suppress: standard input is the program's, so name a file");
    const std::vector<Suppression> rules =
        naming(*path, [&] { return read_suppressions(read_input(*path, kMaxSuppressionBytes)); });
    for (const Suppression& rule : rules) setup.suppressed.push_back({rule.text, 0});
    config.suppress = anonymous_path(*path);
  }
  TraceRequest request = read_program_request(arguments, "check");
  config.command = request.config.command;
  config.record_us = request.config.record_us;
  config.frames = request.config.frames;
  config.injection = request.config.injection;
  config.own_code = request.config.own_code;
  config.is_private = request.config.is_private;
  setup.machine = prepare_injection(request, config.target.has_value());
  config.way = request.config.way;
  // A program that is told of an access that the device lacks would fault, so it is only ever
  // denied.
  const std::optional<DeviceTraits>& device = setup.machine.attributes;
  if (config.way == Way::Proxy && config.target &&
      !traits_of(*config.target).concurrent_managed_access &&
      (!device || device->concurrent_managed_access)) {
    setup.told_concurrent_managed_access = false;
  }
  request.check = {find_shim(), letters_for(setup)};

  prepare_to_record();
  LiveRecording recording(record_path, true);
  record_setup(to_json(setup), recording);
  recording.add(Tag::RunEnd, trace_once(request, recording));
  forget_interrupt();
  const std::optional<Error> unsaved = recording.finish();
  const CheckReport report = report_on_check(recording.reader);
  return deliver_run(to_json(report), exit_for(report), json_path, unsaved, recording);
}

}  // namespace

Command check_command() {
  Command command{
      "check",
      "Catch your program racing with the GPU, or one stream with another",
      "  jetson-xfer check -- python3 camera.py\n"
      "  jetson-xfer check --for orin --seconds 20 --suppress known.txt -- ./camera /dev/video0",
      {{"--for", "BOARD",
        "Apply the managed-memory rules of nano, tx2, xavier, orin, thor or discrete"},
       {"--seconds", "N", "Stop the program after this long"},
       frames_option(),
       {"--suppress", "FILE",
        "Silence and count the hazards at these lines, one FILE:LINE to a line"},
       {"--serialize", "", "Wait after each launch, to name the kernel that faults"},
       {"--no-size-queries", "", "Find kernels' parameters as we must before CUDA 12.4"},
       record_option(),
       private_option(),
       own_code_option(),
       inject_option(),
       json_option()},
      check};
  command.takes_program = true;
  return command;
}

}  // namespace jx
