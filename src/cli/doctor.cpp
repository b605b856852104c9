#include "commands/doctor/doctor.hpp"

#include <unistd.h>

#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/os/interrupt.hpp"
#include "base/os/program.hpp"
#include "base/os/terminal.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/measuring.hpp"
#include "cli/model_options.hpp"
#include "cli/output.hpp"
#include "commands/doctor/capture.hpp"
#include "commands/doctor/proof.hpp"
#include "commands/trace/cupti_access.hpp"
#include "core/platform/nvml.hpp"
#include "gpu/specimen.hpp"
#include "output/report/bench_config.hpp"

namespace jx {
namespace {

GpuProbes live_gpu(int device, const std::optional<std::string>& python) {
  return {[device] {
            const ProgressLine progress;
            progress.show(0, "opening the GPU");
            return describe_gpu_in_worker(device);
          },
          [device](const std::string& command, Way way) {
            // With no words of ours, the remedy has no path that names a user.
            if (way == Way::Cupti) require_cupti({read_this_board(), ::geteuid() == 0});
            const ProgressLine progress;
            progress.show(command == "trace" ? 0.3 : 0.7, "trying " + command);
            return prove(own_path(), command, way, device);
          },
          [](MachineState& state) {
            const Nvml nvml;
            nvml.add_to(state.clocks);
            nvml.add_to(state.thermal);
          },
          built_cuda_runtime(),
          [python] {
            const ProgressLine progress;
            progress.show(0.9, "looking for TensorRT");
            const TensorRtPython found = find_tensorrt(python, /*for_rtx=*/false);
            return strf("{}, from {}", found.version_phrase(), found.interpreter);
          }};
}

Exit doctor(const Arguments& arguments) {
  const auto json_path = output_path(arguments, "--json", {"--capture"});
  const std::string root = chosen_root();
  DoctorConfig config;
  if (!root.empty()) config.root = anonymous_path(root);
  arguments.read("--device", config.device, integer_in(0, kMaxDevice));
  if (arguments.has("--root") && arguments.has("--device")) {
    throw InputError("--device goes with this machine's own GPU, and --root leaves that out");
  }
  std::optional<std::string> capture;
  arguments.read("--capture", capture, [&](const std::string& folder) {
    if (!root.empty() && same_file(folder, root)) throw InputError("it is the copy being read");
    probe_capture(folder);
    return folder;
  });

  catch_interrupts();
  SystemFiles::Captured captured;
  DoctorReport report =
      examine(SystemFiles(root, &captured),
              arguments.has("--root")
                  ? std::nullopt
                  : std::make_optional(live_gpu(config.device, arguments.text("--python"))));
  report.config = config;
  if (capture) {
    captured[kCapturedReport] = to_json(report).dump();
    naming("--capture", [&] { write_capture(*capture, captured); });
  }
  publish(to_json(report), json_path);
  if (capture) {
    say(strf("saved {} in '{}', with no serial number or host name",
             count_of(captured.size(), "file"), *capture));
  }
  return report.complete ? Exit::Ok : Exit::NoVerdict;
}

}  // namespace

Command doctor_command() {
  return {"doctor",
          "Say what this machine is, and what will distort its timings",
          "  jetson-xfer doctor\n"
          "  jetson-xfer doctor --capture my-board\n"
          "  jetson-xfer doctor --root my-board",
          {{"--root", "DIR", "Read this copy of a machine's files, and leave this GPU alone"},
           {"--capture", "DIR", "Make such a copy, for a bug report or a container"},
           device_option(),
           python_option(),
           json_option()},
          doctor};
}

}  // namespace jx
