#pragma once

#include "base/os/terminal.hpp"
#include "commands/trace/recording_reader.hpp"

namespace jx {

/// Shows the frames and the rate on a terminal as they come, and tells when there are enough.
class FrameWatch {
 public:
  /// `reader` must outlive this. It counts only if there is a terminal, or a number to reach.
  FrameWatch(const TraceConfig& config, RecordingReader& reader);
  FrameWatch(const FrameWatch&) = delete;
  FrameWatch& operator=(const FrameWatch&) = delete;
  ~FrameWatch() { reader_.counter.reset(); }

  /// Counts a few times a second, however often it is called.
  void look();

  bool has_enough() const { return wanted_ && frames_ >= static_cast<std::uint64_t>(*wanted_); }

 private:
  RecordingReader& reader_;
  std::optional<int> wanted_;
  std::uint64_t frames_ = 0;
  double look_at_us_ = 0;
  CornerStatus status_;
};

}  // namespace jx
