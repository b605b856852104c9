#pragma once

#include <functional>

#include "base/os/clock.hpp"
#include "base/os/interrupt.hpp"
#include "base/os/worker.hpp"
#include "commands/bench/samples.hpp"
#include "commands/bench/verifier.hpp"
#include "core/workload/mask_maker.hpp"

namespace jx {

/// What a run needs from outside the GPU.
struct RunHooks {
  double (*now_us)() = jx::now_us;
  double (*cpu_us)() = process_cpu_us;
  void (*sleep_until_us)(double) = jx::sleep_until_us;
  bool (*interrupted)() = jx::interrupted;
  ActivityListener tell = [](const std::string& /*activity*/) {};
  /// The send stage of whole frames, if there is one.
  std::function<void(Payload kind, const void* payload, const std::uint8_t* mask)> send;
};

struct ShortFrame {
  double delivered_us;
  double consumed_us;
};

/// Times and verifies the frames of one FrameRunner. Every frame has another slot than the last.
class FrameTimer {
 public:
  /// The timer counts masks and bytes in `samples`. All the references must outlive the timer.
  FrameTimer(std::unique_ptr<FrameRunner> runner, Payload payload, const Verifier& verifier,
             const RunHooks& hooks, int first_slot, RouteSamples& samples);

  ShortFrame short_frame();

  /// Times a frame with no events in the stream.
  WholeFrame whole_frame();

  /// Times count from the start of the frame.
  std::vector<StageTiming> staged_frame(bool sync_before_transfer);

  void prepare_to_submit() { runner_->prepare_to_submit(); }
  void submit();

  /// The span runs from the frame's submission until its mask has been read and sent.
  Span collect();

  /// The next frame has the slot of the last but one, whose graph has been launched before.
  void step_back();

  int next_slot() const { return slot_; }

  /// The time spent on verifying, flushing and leading in since this was last called.
  double take_time_between_frames_us();

 private:
  struct Consumed {
    const void* payload;
    const std::uint8_t* mask;  ///< Null where the CPU read runs.
    Checksums sums;
  };

  Consumed consume(const void* payload);
  void send(const Consumed& consumed) const;
  void verify(const Consumed& consumed);
  void verify_and_flush(const Consumed& consumed);

  std::unique_ptr<FrameRunner> runner_;
  Payload payload_;
  MaskMaker maker_;
  std::vector<Piece> others_;
  const Verifier& verifier_;
  const RunHooks& hooks_;
  RouteSamples& samples_;
  int slot_;
  double submitted_us_ = 0;
  double between_frames_us_ = 0;
};

}  // namespace jx
