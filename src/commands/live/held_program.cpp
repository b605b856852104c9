#include "commands/live/held_program.hpp"

#include <sys/wait.h>

#include <csignal>

#include "base/format.hpp"
#include "base/os/clock.hpp"
#include "base/os/interrupt.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "commands/trace/shared_table.hpp"

namespace jx {
namespace {

using injection::TurnTable;
using Phase = TurnTable::Phase;

constexpr const char* kTableFile = "turns";
constexpr const char* kOutputFile = "output";
constexpr useconds_t kLookPeriodUs = 25000;

/// A loop is traced for this long, and for more than kEnoughFrames.
constexpr double kTraceUs = 300e3;

/// One that shows no call to hold it at gets this long.
constexpr double kPatientTraceUs = 1.5e6;

std::shared_ptr<TurnTable> make_turn_table(const std::string& path, TurnTable::Figure figure) {
  auto table = make_shared_table<TurnTable>(path);
  ::sem_init(&table->go, 1, 0);
  ::sem_init(&table->done, 1, 0);
  table->figure = figure;
  return table;
}

void release(TurnTable& table) {
  table.phase = Phase::Released;
  ::sem_post(&table.go);
}

/// Returns whether the semaphore was posted within a short time.
bool wait_briefly_for(sem_t& semaphore) {
  const std::uint64_t until_ns = real_time_ns() + 2000ULL * kLookPeriodUs;
  const timespec until{static_cast<time_t>(until_ns / 1000000000),
                       static_cast<long>(until_ns % 1000000000)};
  return ::sem_timedwait(&semaphore, &until) == 0;
}

/// -1 for any other process. A program in a namespace of its own knows itself by another's number.
pid_t group_of_descendant(pid_t pid) {
  for (const LivingProcess& process : descendants()) {
    if (process.pid == pid) return process.group;
  }
  return -1;
}

std::string last_lines_of(const std::string& path) {
  constexpr off_t kMostBytes = 4096;
  constexpr std::size_t kMostLines = 10;
  const Descriptor file(::open(path.c_str(), O_RDONLY | O_CLOEXEC));
  std::string text(kMostBytes, '\0');
  const off_t from = std::max<off_t>(0, ::lseek(file.get(), 0, SEEK_END) - kMostBytes);
  text.resize(static_cast<std::size_t>(
      std::max<ssize_t>(0, ::pread(file.get(), text.data(), text.size(), from))));
  std::vector<std::string> lines = split(trim(text), '\n');
  lines.erase(lines.begin(),
              lines.end() - static_cast<std::ptrdiff_t>(std::min(kMostLines, lines.size())));
  return join(lines, "\n");
}

}  // namespace

HeldProgram::HeldProgram(const LiveSide& side, Arena& arena)
    : side_(side),
      arena_(arena),
      folder_(side.request.config, recording_),
      processes_(folder_.path_of(injection::kProcessTable)),
      table_(make_turn_table(folder_.path_of(kTableFile), side.figure)),
      run_{real_time_ns()},
      program_(how_to_run(), [this] { release(*table_); }) {}

ProgramRun HeldProgram::how_to_run() const {
  ProgramRun run{side_.request.command, environment_for(side_.request, folder_)};
  run.environment[injection::kTurnsVariable] = folder_.path_of(kTableFile);
  run.output_path = folder_.path_of(kOutputFile);
  return run;
}

bool HeldProgram::goes_on() {
  if (interrupted()) return false;
  const std::optional<int> status = program_.exit_status();
  if (status.value_or(0) != 0) throw_failure(*status);
  return !status && now_us() < arena_.deadline_us;
}

void HeldProgram::throw_failure(int status) const {
  constexpr int kBySignal = 128;
  const int signal = status > kBySignal && status - kBySignal < NSIG ? status - kBySignal : 0;
  const std::string output = last_lines_of(folder_.path_of(kOutputFile));
  const auto says = [&](const char* words) {
    return lower(output).find(words) != std::string::npos;
  };
  // The kernel ends a process with SIGKILL when memory runs out.
  throw ProgramFailure{&side_,
                       how_it_ended(signal != 0 ? signal : W_EXITCODE(status, 0)),
                       output,
                       (status == 126 || status == 127) && !table_->has_launched,
                       group_ != 0,
                       table_->lacked_memory || signal == SIGKILL || says("out of memory") ||
                           says("memoryerror") || says("bad_alloc"),
                       table_->frames_so_far};
}

void HeldProgram::throw_no_loop() {
  if (interrupted()) throw Error(Exit::NoVerdict, "interrupted");
  const std::string subject = strf("the {} program", side_.name);
  if (!table_->has_launched && has_ended()) {
    folder_.read_some();
    throw Error(Exit::NoVerdict,
                strf("{} has no frame loop: it ended without launching a kernel. {}", subject,
                     folder_.has_records() ? "" : explain_silence(side_.request, folder_, run_)));
  }
  if (!has_ended()) {
    throw Error(
        Exit::NoVerdict,
        strf("{} had {} when the time was up. --seconds allows more", subject,
             table_->has_launched ? "no steady frame loop that launches kernels and waits for them"
                                  : "launched no kernel"));
  }
  if (count_.frames < kFewestPasses)
    throw Error(Exit::NoVerdict, subject + " ended, and had no frame loop to hold it in");
  throw Error(Exit::NoVerdict,
              strf("{} ended too soon to take turns, after a loop of about {}. Give it a few "
                   "seconds' frames, or let it loop until it is stopped",
                   subject, count_of(count_.frames, "frame")));
}

void HeldProgram::wait_for_first_launch() {
  while (!table_->has_launched) {
    if (!goes_on()) throw_no_loop();
    ::usleep(kLookPeriodUs / 5);
  }
}

void HeldProgram::run_to_loop() {
  TraceReport setup;
  setup.machine = side_.machine;
  setup.config = side_.request.config;
  setup.config.skip_us += static_cast<double>(real_time_ns() - run_.start_ns) / 1000;
  recording_.add(Tag::Setup, Text{to_json(setup).dump_line()});
  recording_.add(Tag::Run, run_);
  recording_.reader.counter.emplace(LoopRules{setup.config.skip_us, setup.config.frame_end});
  const double start_us = now_us();
  if (!is_bench()) {
    table_->phase = Phase::Tracing;
    if (!trace_until_steady()) throw_no_loop();
  }
  if (!is_bench()) choose_frame_end();
  table_->phase = Phase::Timing;
  ran_us_ = now_us() - start_us;
  if (!wait_until_held()) throw_no_loop();
  if (!is_bench()) finish_trace();
}

/// A loop that has stopped growing was one of start-up's.
bool HeldProgram::trace_until_steady() {
  while (!is_bench()) {
    const bool is_running = goes_on();
    if (is_running) ::usleep(kLookPeriodUs);
    folder_.read_rest();
    const std::uint64_t before = std::exchange(count_, recording_.reader.counter->count()).frames;
    if (!is_running) return false;
    const bool is_steady = count_.frames > std::max<std::uint64_t>(before, kEnoughFrames) &&
                           before > 0 && count_.steady_us > kTraceUs;
    if (is_steady && (count_.steady_us > kPatientTraceUs || recording_.reader.counter->frame_end()))
      break;
  }
  return true;
}

void HeldProgram::choose_frame_end() {
  const std::optional<FrameEnd> end = recording_.reader.counter->frame_end();
  if (!end) {
    throw Error(Exit::NoVerdict,
                strf("the {} program's loop cannot be held: it must wait for the GPU, and make one "
                     "sync or copy equally often in every frame",
                     side_.name));
  }
  processes_.look(false);
  table_->looping_pid = processes_.writer_of(folder_.file_of(*end->process)).value_or(0);
  for (const std::uint32_t site : end->sites) {
    if (site < table_->sites.size()) table_->sites.set(site);
  }
  table_->ends_in_copy = end->call.is_copy;
  table_->calls_in_frame = end->call.times_in_frame;
  hold_point_ = {end->line, end->text, end->call.times_in_frame};
}

void HeldProgram::finish_trace() {
  recording_.reader.counter.reset();
  folder_.read_rest();
  run_.stopped = true;
  recording_.add(Tag::RunEnd, run_);
  TraceAnalysis analysis = recording_.reader.analyser.finish();
  if (analysis.missed_frame_end) {
    throw InputError(strf("--frame-end: the {} program's loop has no '{}'", side_.name,
                          side_.request.config.frame_end.value_or("")));
  }
  if (!analysis.loops.empty()) loop_ = std::move(analysis.loops.front());
}

void HeldProgram::set_calls_in_frame(std::uint32_t calls) {
  table_->frames_so_far = table_->frames_so_far * table_->calls_in_frame / calls;
  table_->calls_in_frame = hold_point_.value().calls = calls;
}

/// Its whole group is stopped, or its other threads and processes would run in its rival's time,
/// and have frames ready that cost its own turn nothing.
bool HeldProgram::wait_until_held() {
  constexpr double kLongestFrameUs = 3e6;
  constexpr std::uint32_t kMostOtherCalls = 20;
  std::uint32_t calls = 0;
  double frame_start_us = now_us();
  while (!wait_briefly_for(table_->done)) {
    if (const std::uint32_t before = std::exchange(calls, table_->other_calls); calls < before)
      frame_start_us = now_us();
    const double usual_us = count_.fps > 0 ? 1e6 / count_.fps : 0;
    const double frame_us = now_us() - frame_start_us;
    const bool is_overdue = frame_us > kLongestFrameUs + 10 * table_->frames * usual_us;
    if (goes_on()) {
      if (is_overdue && calls > kMostOtherCalls && !is_bench())
        throw LoopWasWarmUp{&side_, ran_us_};
    } else if (is_overdue && hold_point_ && !interrupted() && !has_ended()) {
      throw Error(Exit::RunFailed, strf("the {} program had not come back to {} for {} when the "
                                        "time was up, so it may be stuck",
                                        side_.name, hold_point_->line, format_duration(frame_us)));
    } else {
      return false;
    }
  }
  if (group_ == 0) group_ = group_of_descendant(table_->held_pid);
  if (group_ > 1) ::killpg(group_, SIGSTOP);
  arena_.core = table_->core;
  return true;
}

std::vector<std::string> HeldProgram::rows() const {
  if (!is_bench()) return {kWholeFrameRow};
  const auto& ids = table_->row_ids;
  return split({ids.data(), ::strnlen(ids.data(), ids.size())}, ' ');
}

std::vector<double> HeldProgram::take_turn(std::size_t row, int frames) {
  if (!goes_on()) return {};
  table_->row = static_cast<std::uint32_t>(row);
  table_->frames = std::min(static_cast<std::uint32_t>(frames), TurnTable::kMostFrames);
  table_->core = arena_.core;
  const double start_us = now_us();
  ::sem_post(&table_->go);
  if (group_ > 1) ::killpg(group_, SIGCONT);
  if (!wait_until_held()) return {};
  ran_us_ += now_us() - start_us;
  return {table_->frame_us.begin(), table_->frame_us.begin() + table_->frames};
}

}  // namespace jx
