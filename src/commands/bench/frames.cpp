#include "commands/bench/frames.hpp"

#include <algorithm>
#include <utility>

#include "base/checksum.hpp"
#include "base/os/cache.hpp"
#include "core/workload/run_length.hpp"

namespace jx {
namespace {

/// Makes every time count from the start of the frame. Events are placed on the host's clock to
/// within microseconds, so the first may seem to come just before it.
void rebase(std::vector<StageTiming>& stages) {
  const double origin_us = stages.front().host.start_us;
  const auto shift = [&](Span& span) {
    span = {std::max(0.0, span.start_us - origin_us), std::max(0.0, span.end_us - origin_us)};
  };
  for (StageTiming& stage : stages) {
    shift(stage.host);
    if (stage.gpu) shift(*stage.gpu);
  }
}

}  // namespace

FrameTimer::FrameTimer(std::unique_ptr<FrameRunner> runner, Payload payload,
                       const Verifier& verifier, const RunHooks& hooks, int first_slot,
                       RouteSamples& samples)
    : runner_(std::move(runner)),
      payload_(payload),
      maker_(payload, verifier.shape()),
      others_(other_pieces(payload, verifier.shape())),
      verifier_(verifier),
      hooks_(hooks),
      samples_(samples),
      slot_(first_slot) {}

ShortFrame FrameTimer::short_frame() {
  const LeadIn lead = runner_->lead_in(slot_);
  between_frames_us_ += lead.cpu_us;
  const double start_us = hooks_.now_us();
  const void* payload = runner_->deliver(slot_);
  const double delivered_us = hooks_.now_us();
  const Consumed consumed = consume(payload);
  const double read_us = hooks_.now_us() - delivered_us;
  const double delivering_us = std::max(0.0, delivered_us - start_us - lead.us);
  const ShortFrame frame{delivering_us, delivering_us + read_us};
  verify_and_flush(consumed);
  return frame;
}

WholeFrame FrameTimer::whole_frame() {
  const double cpu_start_us = hooks_.cpu_us();
  const double start_us = hooks_.now_us();
  const Consumed consumed = consume(runner_->run_frame(slot_));
  send(consumed);
  const double length_us = hooks_.now_us() - start_us;
  const WholeFrame frame{length_us, hooks_.cpu_us() - cpu_start_us};
  verify_and_flush(consumed);
  return frame;
}

std::vector<StageTiming> FrameTimer::staged_frame(bool sync_before_transfer) {
  const void* payload = runner_->run_stages(slot_, sync_before_transfer);
  const double delivered_us = hooks_.now_us();
  const Consumed consumed = consume(payload);
  const double consumed_us = hooks_.now_us();
  send(consumed);
  const double sent_us = hooks_.now_us();

  verify_and_flush(consumed);
  std::vector<StageTiming> stages = runner_->stage_timings();
  stages.push_back({Stage::Consume, {delivered_us, consumed_us}, std::nullopt});
  if (hooks_.send) stages.push_back({Stage::Send, {consumed_us, sent_us}, std::nullopt});
  rebase(stages);
  return stages;
}

void FrameTimer::submit() {
  submitted_us_ = hooks_.now_us();
  runner_->submit(slot_);
}

Span FrameTimer::collect() {
  const Consumed consumed = consume(runner_->collect());
  send(consumed);
  const Span frame{submitted_us_, hooks_.now_us()};
  verify(consumed);  // with no time between frames, a flush would count against the throughput
  return frame;
}

void FrameTimer::step_back() {
  slot_ = (slot_ + verifier_.slots() - 2) % verifier_.slots();
}

double FrameTimer::take_time_between_frames_us() {
  return std::exchange(between_frames_us_, 0);
}

FrameTimer::Consumed FrameTimer::consume(const void* payload) {
  const Shape& shape = verifier_.shape();
  const std::size_t pixels = shape.has_mask() ? shape.frame.area() : 0;
  const std::uint64_t others = checksum_of(others_, payload);
  if (payload_ == Payload::Runs) {
    return {payload, nullptr, {CodedMask(payload, pixels).digest(), others}};
  }
  const std::uint8_t* mask = maker_.make(payload);
  return {payload, mask, {checksum(mask, pixels), others}};
}

void FrameTimer::send(const Consumed& consumed) const {
  if (hooks_.send) hooks_.send(payload_, consumed.payload, consumed.mask);
}

void FrameTimer::verify(const Consumed& consumed) {
  const int slot = std::exchange(slot_, (slot_ + 1) % verifier_.slots());
  const bool is_right = verifier_.verify(slot, payload_, consumed.sums, [&] {
    const void* payload = runner_->payload_when_idle();
    return SecondLook{consume(payload).sums, maker_.make(payload)};
  });
  if (is_right) ++samples_.masks_verified;
  std::uint64_t bytes = maker_.bytes_of(consumed.payload);
  for (const Piece& piece : others_) bytes += piece.bytes;
  samples_.bytes = std::max(samples_.bytes, bytes);
}

void FrameTimer::verify_and_flush(const Consumed& consumed) {
  const double start_us = hooks_.now_us();
  verify(consumed);
  // In a real program, a frame's worth of other work passes through the cache between two masks.
  // Left there, the last mask can make the GPU's writes of the next one twice as slow.
  evict_from_cpu_caches(consumed.payload, maker_.bytes_of(consumed.payload));
  for (const Piece& piece : others_) {
    evict_from_cpu_caches(static_cast<const char*>(consumed.payload) + piece.offset, piece.bytes);
  }
  if (payload_ != Payload::Uint8 && consumed.mask != nullptr) {
    evict_from_cpu_caches(consumed.mask, verifier_.shape().frame.area());
  }
  between_frames_us_ += hooks_.now_us() - start_us;
}

}  // namespace jx
