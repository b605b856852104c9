#pragma once

#include "base/os/background_program.hpp"
#include "commands/live/hold_point.hpp"
#include "commands/live/turns.hpp"
#include "commands/trace/cuda_processes.hpp"
#include "commands/trace/traced_run.hpp"
#include "core/model/turn_table.hpp"

namespace jx {

constexpr const char* kWholeFrameRow = "the whole frame";

/// One of the two commands.
struct LiveSide {
  std::string name;  ///< "base" or "new".
  TraceRequest request;
  Machine machine;
  injection::TurnTable::Figure figure = {};
};

/// A program has exited with a failure. The message is a whole sentence but for its subject.
struct ProgramFailure {
  const LiveSide* side;
  std::string what;
  std::string output;  ///< The last lines that it wrote.
  bool is_not_found;
  bool was_in_loop;
  bool lacked_memory;
  std::uint64_t frames;  ///< That it had made.
};

/// A program has left the loop that we took for its frames, and goes on with other GPU work.
struct LoopWasWarmUp {
  const LiveSide* side;
  double ran_us;  ///< Since its first launch, without the holds.
};

/// What the two programs of a pair have in common.
struct Arena {
  double deadline_us = 0;  ///< On the clock of now_us.
  int core = -1;           ///< Where the last turn ended.
};

/// A started command with the holder in it. Each wait throws ProgramFailure if the program fails,
/// and an Error if it cannot be compared. It is stopped when this is destroyed.
class HeldProgram : public Contender {
 public:
  HeldProgram(const LiveSide& side, Arena& arena);
  HeldProgram(const HeldProgram&) = delete;
  HeldProgram& operator=(const HeldProgram&) = delete;

  void wait_for_first_launch();

  /// Lets it run, traced, until its loop is steady, and then holds it at the end of a frame.
  void run_to_loop();

  std::vector<std::string> rows() const override;

  /// It may also throw LoopWasWarmUp. It gives no times after an interrupt or the deadline.
  std::vector<double> take_turn(std::size_t row, int frames) override;

  void ask_to_stop() { program_.ask_to_stop(); }

  const LiveSide& side() const { return side_; }
  bool is_bench() const { return table_->is_bench; }
  bool is_paced_bench() const { return table_->is_paced; }
  bool has_ended() { return program_.exit_status().has_value(); }
  std::uint64_t frames_so_far() const { return table_->frames_so_far; }

  /// What the trace showed, and where it is held. `bench` has neither.
  const std::optional<LoopSummary>& loop() const { return loop_; }
  const std::optional<HoldPoint>& hold_point() const { return hold_point_; }

  /// Corrects the hold point's calls.
  void set_calls_in_frame(std::uint32_t calls);

 private:
  ProgramRun how_to_run() const;
  bool goes_on();
  [[noreturn]] void throw_failure(int status) const;
  [[noreturn]] void throw_no_loop();
  bool trace_until_steady();
  void choose_frame_end();
  void finish_trace();
  bool wait_until_held();

  const LiveSide& side_;
  Arena& arena_;
  LiveRecording recording_{std::nullopt};
  RecordsFolder folder_;
  CudaProcesses processes_;
  std::shared_ptr<injection::TurnTable> table_;
  RecordedRun run_;
  BackgroundProgram program_;

  pid_t group_ = 0;  // It is known once the program has been held.
  double ran_us_ = 0;
  FrameCount count_;
  std::optional<LoopSummary> loop_;
  std::optional<HoldPoint> hold_point_;
};

}  // namespace jx
