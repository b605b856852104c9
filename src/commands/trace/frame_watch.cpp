#include "commands/trace/frame_watch.hpp"

#include "base/os/clock.hpp"
#include "base/text.hpp"
#include "base/units.hpp"

namespace jx {

FrameWatch::FrameWatch(const TraceConfig& config, RecordingReader& reader)
    : reader_(reader), wanted_(config.frames) {
  if (wanted_ || status_.is_visible())
    reader.counter.emplace(LoopRules{config.skip_us, config.frame_end});
}

void FrameWatch::look() {
  constexpr double kPeriodUs = 200e3;
  if (!reader_.counter || now_us() < look_at_us_) return;
  const FrameCount count = reader_.counter->count();
  look_at_us_ = now_us() + kPeriodUs;
  frames_ = count.frames;
  if (frames_ == 0) return;
  status_.show(strf(
      "{}, {}", wanted_ ? strf("{} of {} frames", frames_, *wanted_) : count_of(frames_, "frame"),
      format_rate(count.fps)));
}

}  // namespace jx
