#pragma once

#include "guest/inject/recorder.hpp"

namespace jx::inject {

// Launches that share an event get it at their thread's next call. If the thread computes or sleeps
// first, the GPU may have finished long before, and the line would be billed for its idleness. So a
// launch that has lately been followed by a pause gets its event at once. These three run on the
// program's thread, and are about that thread's calls.

/// After a pause this long, a launch from the same line is timed by itself.
constexpr std::uint64_t kPauseNs = 200000;

/// `from` is empty for a call that is no launch.
void note_call_start(SiteAndLine from, std::uint64_t ns);
void note_launch_end(std::uint64_t ns);

/// Whether a pause is likely to follow the launch that started last.
bool expects_pause();

}  // namespace jx::inject
