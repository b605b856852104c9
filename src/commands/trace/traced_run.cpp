#include "commands/trace/traced_run.hpp"

#include <unistd.h>

#include <algorithm>
#include <csignal>
#include <cstdlib>

#include "base/format.hpp"
#include "base/os/clock.hpp"
#include "base/os/files.hpp"
#include "base/os/program.hpp"
#include "base/os/terminal.hpp"
#include "base/text.hpp"
#include "commands/trace/cuda_processes.hpp"
#include "commands/trace/frame_watch.hpp"
#include "commands/trace/neighbours.hpp"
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

/// Decides how long to go on once the program has exited and left descendants.
class Following {
 public:
  /// Without --seconds, a descendant gets five seconds to start CUDA, counted from the program's
  /// exit or from the end of the last CUDA process.
  bool should_go_on(bool has_cuda_process, std::optional<bool> is_time_up) {
    constexpr double kTimeToStartUs = 5e6;
    constexpr double kQuietUs = 1e6;
    const double now = now_us();
    if (!exited_at_us_) exited_at_us_ = busy_at_us_ = now;
    if (has_cuda_process) busy_at_us_ = now;
    if (now > *exited_at_us_ + kQuietUs && !std::exchange(has_said_so_, true))
      say("the program has exited; following the processes that it left. Ctrl-C stops them");
    return has_cuda_process || !is_time_up.value_or(now > busy_at_us_ + kTimeToStartUs);
  }

 private:
  std::optional<double> exited_at_us_;
  double busy_at_us_ = 0;
  bool has_said_so_ = false;
};

/// Runs the program, and reads its records until the last process that we follow has ended.
ProgramEnd watch_program(const TraceRequest& request, RecordsFolder& folder,
                         CudaProcesses& processes, RecordingReader& reader, RecordedRun& run) {
  const TraceConfig& config = request.config;
  ClockLog clock_log;
  UnseenProcesses unseen(request.library);
  Neighbours neighbours(request.library);
  FrameWatch frames(config, reader);
  Following following;
  const double start_us = now_us();
  const auto is_time_up = [&]() -> std::optional<bool> {
    if (!config.record_us) return std::nullopt;
    return now_us() - start_us >= config.skip_us + *config.record_us;
  };
  ProgramRun program{request.command, environment_for(request, folder), request.stdout_to_stderr};
  program.on_tick = [&](bool is_stopping) {
    if (request.check || config.way == Way::Proxy) unseen.look();
    clock_log.sample_if_due(now_us() - start_us, run);
    folder.read_some();
    if (!is_stopping) frames.look();
    if (!request.check && processes.any_is_running()) neighbours.look(run);
    processes.look(is_stopping);
  };
  program.should_follow = [&] {
    return following.should_go_on(processes.any_is_running(), is_time_up());
  };
  program.should_stop = [&] {
    // Attached early, a helper that never uses CUDA may fail to get CUPTI, and that is no matter.
    const bool waits_for_more = config.injection == Injection::Preload && folder.has_records();
    return folder.has_failed() || (folder.has_problem() && !waits_for_more) ||
           folder.has(injection::kSanitized) || is_time_up().value_or(false) || frames.has_enough();
  };
  ProgramEnd end = run_users_program(program);
  processes.look(end.stopped);
  run.why_bypassed = unseen.found();
  return end;
}

bool is_crash(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGABRT || signal == SIGFPE ||
         signal == SIGILL;
}

std::vector<UnfinishedProcess> list_unfinished(const ProgramEnd& end, const RecordsFolder& folder,
                                               const CudaProcesses& processes) {
  std::vector<UnfinishedProcess> all;
  for (const UnfinishedProcess& process :
       processes.unfinished([&](const std::string& file) { return folder.has_ended(file); })) {
    // The program's own crash is an end that we saw, and is reported as its failure.
    const bool has_crashed = static_cast<pid_t>(process.pid) == end.pid && is_crash(end.signal);
    if (process.fate != Fate::Killed || !has_crashed) all.push_back(process);
  }
  for (const LivingProcess& survivor : end.survivors) {
    const auto pid = static_cast<std::uint32_t>(survivor.pid);
    const auto is_it = [&](const UnfinishedProcess& listed) { return listed.pid == pid; };
    if (std::none_of(all.begin(), all.end(), is_it))
      all.push_back({Fate::NotFollowed, pid, survivor.name});
  }
  return all;
}

}  // namespace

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

std::string explain_silence(const TraceRequest& request, const RecordsFolder& folder,
                            const RecordedRun& run) {
  if (std::any_of(run.unfinished.begin(), run.unfinished.end(),
                  [](const UnfinishedProcess& one) { return one.fate == Fate::Unwritten; })) {
    return "The program used CUDA, and its records could not be written.";
  }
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

RecordedRun trace_once(const TraceRequest& request, LiveRecording& recording) {
  RecordsFolder folder(request.config, recording);
  CudaProcesses cuda_processes(folder.path_of(injection::kProcessTable));
  RecordedRun run{real_time_ns()};
  recording.add(Tag::Run, run);
  recording.sync_if_due();
  const ProgramEnd end = watch_program(request, folder, cuda_processes, recording.reader, run);
  if (folder.has(injection::kSanitized)) throw_sanitized(folder.first_line(injection::kSanitized));
  run.exit_status = static_cast<std::uint32_t>(end.exit_status);
  run.signal = static_cast<std::uint32_t>(end.signal);
  run.stopped = end.stopped;
  run.exited_first = end.exited_first;

  run.has_unread_records = !folder.read_rest();
  if (!run.has_unread_records) run.unfinished = list_unfinished(end, folder, cuda_processes);
  const auto& processes = recording.reader.runs.back().processes;
  const bool is_empty = std::none_of(processes.begin(), processes.end(), [&](const auto& process) {
    return request.check ? process.was_checked() : process.calls > 0;
  });
  if (folder.has_problem() && (is_empty || request.config.injection != Injection::Preload)) {
    if (folder.has(injection::kNoCupti)) throw_no_cupti(folder.first_line(injection::kNoCupti));
    throw_cupti_refusal(folder.first_line(injection::kCuptiRefused), request.user);
  }
  // On a full disk the file is there, and has no text.
  if (folder.has(injection::kBypassed)) {
    const std::string why = folder.first_line(injection::kBypassed);
    run.why_bypassed = why.empty() ? "The reason could not be written down." : why;
  }
  run.has_own_profiler = folder.has(injection::kOwnProfiler);
  if (is_empty) run.why_empty = explain_silence(request, folder, run);
  return run;
}

}  // namespace jx
