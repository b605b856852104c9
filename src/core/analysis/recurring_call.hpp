#pragma once

#include "core/analysis/frame_loop.hpp"

namespace jx {

/// A copy or a sync that a loop makes equally often in every frame. Counting it counts frames, with
/// no need to see any other call.
struct RecurringCall {
  std::uint32_t thread = 0;  ///< One of those that make it.
  std::uint32_t line = 0;
  std::uint32_t stack = 0;
  bool is_copy = false;
  std::uint32_t times_in_frame = 1;
};

/// The one that comes least often, and of those the nearest before the frame's end. Nothing if
/// there is none, or if the loop does not keep waiting for the GPU, which may then be far behind.
std::optional<RecurringCall> recurring_call(const TimelineView& view, const FoundLoop& loop);

}  // namespace jx
