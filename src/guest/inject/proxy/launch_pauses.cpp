#include "guest/inject/proxy/launch_pauses.hpp"

#include <array>
#include <atomic>

#include "guest/inject/python_frames.hpp"

namespace jx::inject {
namespace {

/// The end of a line gets an event in any case, so even a short pause is worth bringing it forward.
constexpr std::uint64_t kPauseAfterLineNs = 20000;

/// A pause is expected until it has failed to come this many times in a row.
constexpr std::uint8_t kPatience = 3;

/// Launches that share a place here only get an event too many, or one that comes late.
std::array<std::atomic<std::uint8_t>, 16384> patience_left;

struct LastLaunch {
  std::uint32_t line;
  std::uint32_t place_in_run;  ///< It tells the last of a loop's launches from the others.
  std::uint32_t slot;
  std::uint64_t end_ns;  ///< 0 if the thread's last call was no launch.
};
thread_local LastLaunch last_launch{};

void learn_pause(bool has_paused) {
  std::atomic<std::uint8_t>& left = patience_left[last_launch.slot];
  const std::uint8_t before = left.load(std::memory_order_relaxed);
  if (has_paused || before > 0)
    left.store(has_paused ? kPatience : static_cast<std::uint8_t>(before - 1),
               std::memory_order_relaxed);
}

}  // namespace

void note_call_start(SiteAndLine from, std::uint64_t ns) {
  LastLaunch& last = last_launch;
  const bool is_same_line = last.end_ns != 0 && from.line == last.line;
  const bool has_paused = ns > last.end_ns + (is_same_line ? kPauseNs : kPauseAfterLineNs);
  if (last.end_ns != 0) learn_pause(has_paused);
  const std::uint32_t place = is_same_line && !has_paused ? last.place_in_run + 1 : 0;
  const std::uint64_t key = hash_with(hash_with(0, from.site), place);
  last = {from.line, place, static_cast<std::uint32_t>(key % patience_left.size()), 0};
}

void note_launch_end(std::uint64_t ns) {
  last_launch.end_ns = ns;
}

bool expects_pause() {
  return patience_left[last_launch.slot].load(std::memory_order_relaxed) > 0;
}

}  // namespace jx::inject
