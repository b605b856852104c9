#include "commands/trace/traced_run.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/format.hpp"
#include "base/os/clock.hpp"
#include "base/os/files.hpp"
#include "base/os/program.hpp"
#include "base/os/temp_folder.hpp"
#include "base/os/terminal.hpp"
#include "base/text.hpp"
#include "commands/trace/preflight.hpp"
#include "commands/trace/recording_file.hpp"
#include "commands/trace/users_line.hpp"
#include "core/model/injection.hpp"
#include "core/platform/gpu_clock.hpp"

namespace jx {
namespace {

constexpr double kClockPeriodUs = 50e3;

/// With a long run's samples this many, each further one is taken half as often.
constexpr std::size_t kClockSamplesAtFullRate = 20000;

/// The folder that the library writes to.
class Mailbox {
 public:
  std::string path(const std::string& name) const { return folder_.path() + "/" + name; }
  const std::string& folder() const { return folder_.path(); }
  bool has(const char* name) const { return path_exists(path(name)); }

  std::string first_line(const char* name) const {
    return split(read_system_file(path(name)).value_or(""), '\n').front();
  }

  bool has_records() const {
    const std::vector<std::string> names = list_directory(folder());
    return std::any_of(names.begin(), names.end(), [](const std::string& name) {
      return starts_with(name, injection::kRecordsPrefix);
    });
  }

  bool has_problem() const {
    return has(injection::kNoCupti) || has(injection::kCuptiRefused) ||
           has(injection::kWriteFailed);
  }

 private:
  TempFolder folder_;
};

std::string added_to(const char* variable, const std::string& more) {
  const char* existing = std::getenv(variable);
  return existing != nullptr && *existing != '\0' ? existing + (":" + more) : more;
}

/// LD_PRELOAD has no quoting.
std::string preloadable(const std::string& library, const Mailbox& mailbox) {
  const std::string link = mailbox.path(file_name(library));
  const bool is_linked = library.find_first_of(" :") != std::string::npos &&
                         ::symlink(library.c_str(), link.c_str()) == 0;
  return is_linked ? link : library;
}

std::map<std::string, std::string> environment_for(const TraceRequest& request,
                                                   const Mailbox& mailbox) {
  std::map<std::string, std::string> variables = {{injection::kFolderVariable, mailbox.folder()},
                                                  {injection::kCuptiVariable, find_cupti()}};
  const Injection way = request.config.injection;
  if (way != Injection::Preload) variables["CUDA_INJECTION64_PATH"] = request.library;
  if (way == Injection::Preload) variables[injection::kEarlyVariable] = "1";
  std::vector<std::string> preloaded;
  if (request.check) {
    variables[injection::kCheckVariable] = request.check->letters;
    preloaded.push_back(preloadable(request.check->shim, mailbox));
  }
  // Preloaded, it can say that it was there even if CUDA never is.
  if (way != Injection::Driver) preloaded.push_back(preloadable(request.library, mailbox));
  if (preloaded.empty()) return variables;
  variables["LD_PRELOAD"] = added_to("LD_PRELOAD", join(preloaded, ":"));
  // A program built with AddressSanitizer would otherwise refuse to start.
  variables["ASAN_OPTIONS"] = added_to("ASAN_OPTIONS", "verify_asan_link_order=0");
  return variables;
}

[[noreturn]] void throw_refusal(const TraceRequest& request, const Mailbox& mailbox) {
  if (mailbox.has(injection::kNoCupti)) {
    throw Error(
        Exit::CannotRun,
        strf("CUPTI cannot be loaded ({}). Install the toolkit's cuda-cupti package, which on a "
             "Jetson comes with nvidia-jetpack, or name libcupti.so in {}",
             mailbox.first_line(injection::kNoCupti), injection::kCuptiVariable));
  }
  const std::string answer = mailbox.first_line(injection::kCuptiRefused);
  const int code = std::atoi(answer.c_str());
  constexpr int kNoPrivileges = 35;
  constexpr int kAlreadySubscribed = 39;
  if (code == kNoPrivileges) {
    throw Error(Exit::CannotRun, "CUPTI needs root here. Run: " + under_sudo(request.own_words));
  }
  if (code == kAlreadySubscribed) {
    throw Error(
        Exit::CannotRun,
        "another profiler holds CUPTI, which takes one at a time. Turn off torch.profiler and "
        "the like in the program, and run without nsys, ncu or cuda-gdb");
  }
  throw Error(Exit::CannotRun,
              strf("CUPTI refused to trace ({}). It may not match the driver; name the right "
                   "libcupti.so in {}",
                   answer, injection::kCuptiVariable));
}

std::string explain_silence(const TraceRequest& request, const Mailbox& mailbox) {
  if (mailbox.has_records()) {
    return "The program started CUDA, and ended before any call of it was written out.";
  }
  if (mailbox.has(injection::kNeverCalled)) {
    return "The program used CUDA, but the driver never called our library. Try --inject preload.";
  }
  if (mailbox.has(injection::kLoaded)) {
    return "Our library was loaded, and saw no CUDA call that does work. If a wrapper such as sudo "
           "starts the real program, trace that directly. If this driver ignores "
           "CUDA_INJECTION64_PATH, try --inject preload.";
  }
  if (request.config.injection == Injection::Driver) {
    return "Our library was never loaded: the program made no CUDA call, or the driver ignores "
           "CUDA_INJECTION64_PATH. Without --inject driver, the two are told apart.";
  }
  return "Our library was never loaded. The program may be statically linked, or setuid as sudo "
         "is, or built for another architecture.";
}

}  // namespace

RunRecording trace_once(const TraceRequest& request, std::string& why_empty) {
  const Mailbox mailbox;
  const GpuClock clock;
  RunRecording run;
  run.start_ns = real_time_ns();
  const double start_us = now_us();
  double sample_at_us = 0;
  ProgramRun program{request.command, environment_for(request, mailbox), request.stdout_to_stderr};
  program.should_stop = [&] {
    const double elapsed_us = now_us() - start_us;
    if (elapsed_us >= sample_at_us) {
      if (const auto mhz = clock.mhz()) {
        run.clocks.push_back({static_cast<std::uint64_t>(elapsed_us * 1e3), *mhz});
      }
      const std::size_t doublings = run.clocks.size() / kClockSamplesAtFullRate;
      sample_at_us = elapsed_us + kClockPeriodUs * static_cast<double>(1U << doublings);
    }
    const TraceConfig& config = request.config;
    // Attached early, a helper that never uses CUDA may fail to get CUPTI, and that is no matter.
    const bool waits_for_more = config.injection == Injection::Preload && mailbox.has_records();
    return (mailbox.has_problem() && !waits_for_more) ||
           (config.record_us && elapsed_us >= config.skip_us + *config.record_us);
  };
  const ProgramEnd end = run_users_program(program);
  run.exit_status = static_cast<std::uint32_t>(end.exit_status);
  run.signal = static_cast<std::uint32_t>(end.signal);
  run.stopped = end.stopped;

  for (const std::string& name : list_directory(mailbox.folder())) {
    if (!starts_with(name, injection::kRecordsPrefix)) continue;
    ProcessRecording process = naming("what the program recorded; give --seconds", [&] {
      return decode_process(read_input(mailbox.path(name), kMaxRecordingBytes));
    });
    if (process.has_any_call()) run.processes.push_back(std::move(process));
  }
  std::sort(
      run.processes.begin(), run.processes.end(),
      [](const ProcessRecording& a, const ProcessRecording& b) { return a.epoch_ns < b.epoch_ns; });
  if (mailbox.has(injection::kWriteFailed)) {
    say(strf("{} filled up, so the recording ends early. TMPDIR names another place",
             mailbox.folder()));
    run.stopped = false;
    for (ProcessRecording& process : run.processes) process.lost += request.check ? 1 : 0;
  } else if (mailbox.has_problem() &&
             (run.processes.empty() || request.config.injection != Injection::Preload)) {
    throw_refusal(request, mailbox);
  }
  if (run.processes.empty()) why_empty = explain_silence(request, mailbox);
  resolve_sites(run.processes);
  return run;
}

}  // namespace jx
