#include "cli/injection.hpp"

#include <unistd.h>

#include "base/format.hpp"
#include "base/os/interrupt.hpp"
#include "base/os/program.hpp"
#include "base/os/temp_folder.hpp"
#include "base/os/terminal.hpp"
#include "base/text.hpp"
#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "commands/trace/preflight.hpp"
#include "commands/trace/privacy.hpp"
#include "output/report/redacted_report.hpp"

namespace jx {
namespace {

constexpr int kMostFrames = 1000000000;

Way choose_way(const TraceRequest& request, bool prefers_proxy) {
  const Injection asked = request.config.injection;
  if (asked == Injection::Proxy || (asked == Injection::Auto && prefers_proxy)) return Way::Proxy;
  try {
    require_cupti(request.user);
    return asked != Injection::Auto || cupti_works_in_worker() ? Way::Cupti : Way::Proxy;
  } catch (const Error&) {
    if (asked != Injection::Auto) throw;
    return Way::Proxy;
  }
}

/// A program may find a driver that we do not, so with --inject proxy it runs all the same.
std::optional<GpuDescription> describe_first_gpu(TraceRequest& request) {
  try {
    return describe_gpu_by_driver_in_worker(0);
  } catch (const Error& error) {
    if (request.config.injection != Injection::Proxy || error.exit() != Exit::CannotRun) throw;
    request.no_driver = "CUDA " + without_names(trim(error.what()));
    return std::nullopt;
  }
}

Json safe_to_post(const Json& written) {
  const Json report = written.for_reading();
  return redacted_report(report, is_private(report));
}

}  // namespace

Option inject_option() {
  return {"--inject", "WAY", "auto, proxy (no CUPTI or root), driver or preload (both use CUPTI)"};
}

Option own_code_option() {
  return {"--own-code", "NAMES",
          "Count these packages or libraries as your code, separated by commas"};
}

Option frames_option() {
  return {"--frames", "N", "Stop the program once its loop has run N steady frames"};
}

Option record_option() {
  return {"--record", "FILE", "Save a recording, which 'report FILE' analyses again"};
}

Option private_option() {
  return {"--private", "", "Leave out the program's arguments and all source text"};
}

std::optional<std::string> recording_path(const Arguments& arguments,
                                          const std::vector<std::string>& others) {
  auto path = output_path(arguments, "--record", others);
  if (path == "-") throw InputError("--record: a recording is binary, so name a file");
  return path;
}

void record_setup(const Json& setup, LiveRecording& recording) {
  recording.add(Tag::Setup, Text{safe_to_post(setup).dump_line()});
}

TraceRequest read_program_request(const Arguments& arguments, const std::string& command) {
  TraceRequest request;
  TraceConfig& config = request.config;
  arguments.read("--seconds", config.record_us, seconds_in(10e3, kLongestTraceUs));
  arguments.read("--frames", config.frames, integer_in(1, kMostFrames));
  arguments.read("--inject", config.injection, parse_enum<Injection>);
  for (const std::string& name : split(join(arguments.all("--own-code"), ","), ',')) {
    if (name.find('/') != std::string::npos) {
      throw InputError(
          strf("--own-code: '{}' is a path; give a package's or a library's name", name));
    }
    if (!trim(name).empty()) config.own_code.push_back(split(trim(name), '.').front());
  }
  request.command = arguments.program;
  if (request.command.empty()) {
    throw InputError(
        strf("name the program after --, as in: jetson-xfer {} -- python3 segment.py", command));
  }
  config.is_private = arguments.has("--private");
  config.command =
      anonymous_command(config.is_private ? without_arguments(request.command) : request.command);
  request.user.own_words = arguments.words;
  request.stdout_to_stderr = arguments.text("--json") == "-";
  return request;
}

void read_loop_rules(const Arguments& arguments, TraceConfig& config) {
  arguments.read("--skip", config.skip_us, seconds_in(0, kLongestTraceUs));
  config.frame_end = arguments.text("--frame-end");
  if (config.frame_end == "")
    throw InputError("--frame-end: name a line, as FILE:LINE, or an NVTX range");
}

Machine prepare_injection(TraceRequest& request, bool prefers_proxy) {
  refuse_container(request.command);
  find_program(request.command.front());
  request.user.board = read_this_board();
  request.user.is_root = ::geteuid() == 0;
  request.config.way = choose_way(request, prefers_proxy);
  Machine machine = describe_machine(describe_first_gpu(request), request.user.board);
  request.library = find_injected_library();
  // libdw would ask those servers about each of the program's libraries.
  if (const char* servers = std::getenv("DEBUGINFOD_URLS")) {
    request.environment["DEBUGINFOD_URLS"] = servers;
    ::unsetenv("DEBUGINFOD_URLS");
  }
  return machine;
}

void prepare_to_record() {
  catch_interrupts();
  survive_failed_writes();
  remove_abandoned_temp_folders();
  tell_of_kept_recordings();
}

Exit deliver_run(const Json& report, Exit verdict, const std::optional<std::string>& json_path,
                 const std::optional<Error>& unsaved, LiveRecording& recording) {
  if (unsaved) say(unsaved->what());
  try {
    publish(safe_to_post(report), json_path);
  } catch (const Error& error) {
    // After a hang-up nobody reads the text, and that is no failure if a file has the run.
    const bool is_in_a_file = (json_path && *json_path != "-") || recording.is_saved();
    if (dynamic_cast<const OutputClosed*>(&error) == nullptr || !is_in_a_file)
      throw Error(worst(error.exit(), verdict), error.what());
  }
  recording.release();
  return unsaved ? worst(unsaved->exit(), verdict) : verdict;
}

}  // namespace jx
