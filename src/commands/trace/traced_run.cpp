#include "commands/trace/traced_run.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "base/format.hpp"
#include "base/os/clock.hpp"
#include "base/os/files.hpp"
#include "base/os/program.hpp"
#include "base/os/terminal.hpp"
#include "base/text.hpp"
#include "commands/trace/preflight.hpp"
#include "commands/trace/records_folder.hpp"
#include "commands/trace/unseen_processes.hpp"
#include "core/model/injection.hpp"
#include "core/platform/gpu_clock.hpp"

namespace jx {
namespace {

constexpr double kClockPeriodUs = 50e3;

/// With a long run's samples this many, each further one is taken half as often.
constexpr std::size_t kClockSamplesAtFullRate = 20000;

class ClockLog {
 public:
  void sample_if_due(double elapsed_us, RecordedRun& run) {
    if (elapsed_us < due_us_) return;
    if (const auto mhz = clock_.mhz())
      run.clocks.push_back({static_cast<std::uint64_t>(elapsed_us * 1e3), *mhz});
    const std::size_t doublings = run.clocks.size() / kClockSamplesAtFullRate;
    due_us_ = elapsed_us + kClockPeriodUs * static_cast<double>(1U << doublings);
  }

 private:
  const GpuClock clock_;
  double due_us_ = 0;
};

std::string added_to(const char* variable, const std::string& more) {
  const char* existing = std::getenv(variable);
  return existing != nullptr && *existing != '\0' ? existing + (":" + more) : more;
}

/// LD_PRELOAD has no quoting.
std::string preloadable(const std::string& library, const RecordsFolder& folder) {
  const std::string link = folder.path_of(file_name(library));
  const bool is_linked = library.find_first_of(" :") != std::string::npos &&
                         ::symlink(library.c_str(), link.c_str()) == 0;
  return is_linked ? link : library;
}

std::map<std::string, std::string> environment_for(const TraceRequest& request,
                                                   const RecordsFolder& folder) {
  std::map<std::string, std::string> variables = {{injection::kFolderVariable, folder.path()},
                                                  {injection::kCuptiVariable, find_cupti()}};
  variables.insert(request.environment.begin(), request.environment.end());
  const Injection way = request.config.injection;
  // The proxy does without this, but is then told of a process that it has missed.
  if (way != Injection::Preload && !has_other_profiler())
    variables["CUDA_INJECTION64_PATH"] = request.library;
  if (request.config.way == Way::Proxy) variables[injection::kProxyVariable] = "1";
  if (way == Injection::Preload) variables[injection::kEarlyVariable] = "1";
  if (!request.check && std::getenv("NVTX_INJECTION64_PATH") == nullptr)
    variables["NVTX_INJECTION64_PATH"] = request.library;
  std::vector<std::string> preloaded;
  if (request.check) {
    variables[injection::kCheckVariable] = request.check->letters;
    preloaded.push_back(preloadable(request.check->shim, folder));
  }
  // Preloaded, it can say that it was there even if CUDA never is.
  if (way != Injection::Driver) preloaded.push_back(preloadable(request.library, folder));
  if (preloaded.empty()) return variables;
  variables["LD_PRELOAD"] = added_to("LD_PRELOAD", join(preloaded, ":"));
  // A program built with AddressSanitizer would otherwise refuse to start.
  variables["ASAN_OPTIONS"] = added_to("ASAN_OPTIONS", "verify_asan_link_order=0");
  return variables;
}

std::string explain_silence(const TraceRequest& request, const RecordsFolder& folder) {
  if (folder.has_records()) {
    return "The program started CUDA, and ended before any call of it was written out.";
  }
  if (folder.has(injection::kBypassed)) return "The program's calls went round the proxy.";
  if (!request.no_driver.empty()) return request.no_driver;
  if (request.config.way == Way::Proxy && folder.has(injection::kLoaded)) {
    return "Our library was loaded, and saw no CUDA call that does work. If a wrapper such as sudo "
           "starts the real program, trace that directly.";
  }
  if (folder.has(injection::kNeverCalled)) {
    return "The program used CUDA, but the driver never called our library. Try --inject proxy.";
  }
  if (folder.has(injection::kLoaded)) {
    return "Our library was loaded, and saw no CUDA call that does work. If a wrapper such as sudo "
           "starts the real program, trace that directly. If this driver ignores "
           "CUDA_INJECTION64_PATH, try --inject proxy.";
  }
  if (request.config.injection == Injection::Driver) {
    return "Our library was never loaded: the program made no CUDA call, or the driver ignores "
           "CUDA_INJECTION64_PATH. Without --inject driver, the two are told apart.";
  }
  return "Our library was never loaded. The program may be statically linked, or setuid as sudo "
         "is, or built for another architecture.";
}

}  // namespace

RecordedRun trace_once(const TraceRequest& request, LiveRecording& recording) {
  RecordsFolder folder(request.config.own_code, recording);
  ClockLog clock_log;
  RecordedRun run{real_time_ns()};
  recording.add(Tag::Run, run);
  const double start_us = now_us();
  ProgramRun program{request.command, environment_for(request, folder), request.stdout_to_stderr};
  UnseenProcesses unseen(request.library);
  program.should_stop = [&] {
    if (request.check || request.config.way == Way::Proxy) unseen.look();
    const double elapsed_us = now_us() - start_us;
    clock_log.sample_if_due(elapsed_us, run);
    const TraceConfig& config = request.config;
    if (!folder.read_some()) return true;
    // Attached early, a helper that never uses CUDA may fail to get CUPTI, and that is no matter.
    const bool waits_for_more = config.injection == Injection::Preload && folder.has_records();
    return (folder.has_problem() && !waits_for_more) ||
           (config.record_us && elapsed_us >= config.skip_us + *config.record_us);
  };
  const ProgramEnd end = run_users_program(program);
  run.exit_status = static_cast<std::uint32_t>(end.exit_status);
  run.signal = static_cast<std::uint32_t>(end.signal);
  run.stopped = end.stopped;

  folder.read_rest();
  const auto& processes = recording.reader.runs.back().processes;
  const bool is_empty = std::none_of(processes.begin(), processes.end(), [&](const auto& process) {
    return request.check ? process.was_checked() : process.calls > 0;
  });
  if (folder.has(injection::kWriteFailed)) {
    say(strf("{} filled up, so the recording ends early. TMPDIR names another place",
             folder.path()));
    run.stopped = false;
    if (request.check && !is_empty) recording.add(Tag::Note, Note{NoteKind::Lost, 1});
  } else if (folder.has_problem() && (is_empty || request.config.injection != Injection::Preload)) {
    if (folder.has(injection::kNoCupti)) throw_no_cupti(folder.first_line(injection::kNoCupti));
    throw_cupti_refusal(folder.first_line(injection::kCuptiRefused), request.user);
  }
  run.why_bypassed = folder.first_line(injection::kBypassed);
  if (run.why_bypassed.empty()) run.why_bypassed = unseen.found();
  run.has_own_profiler = folder.has(injection::kOwnProfiler);
  if (is_empty) run.why_empty = explain_silence(request, folder);
  return run;
}

}  // namespace jx
