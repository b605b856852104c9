#pragma once

#include <cstdint>

namespace jx {

/// A thread that has made no CUDA call has a number from here on, so that the others' stay small.
constexpr std::uint32_t kFirstThreadWithoutCalls = 1U << 20U;

enum class SampleKind : std::uint8_t {
  Running,  ///< The thread was on a core, or waiting for one. Only Python's stack is known then.
  Asleep,
  Tick,  ///< The thread's CPU clock interrupted it. This tells where it computes, not how long.
};

/// What a thread was doing outside CUDA's blocking calls.
struct ThreadSample {
  SampleKind kind = SampleKind::Running;
  std::uint32_t thread = 0;
  std::uint32_t site = 0;  ///< 0 if the stack could not be had.
  /// A look stands for the time since the look before, and looks that find one sleep are joined. A
  /// tick has no length.
  std::uint64_t start_ns = 0;
  std::uint64_t length_ns = 0;
  std::uint32_t woken_by = 0;  ///< The thread that ended the sleep, or 0.
  /// The time that went on faults in managed memory: of a look's length, or since the tick before.
  std::uint64_t fault_ns = 0;

  std::uint64_t end_ns() const { return start_ns + length_ns; }

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.kind, r.thread, r.site, r.start_ns, r.length_ns, r.woken_by, r.fault_ns);
  }
};

/// An NVTX range that has ended.
struct NamedRange {
  std::uint32_t thread = 0;  ///< The one that began it.
  std::uint32_t site = 0;    ///< A site that has only the range's name.
  std::uint64_t start_ns = 0;
  std::uint64_t length_ns = 0;

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.thread, r.site, r.start_ns, r.length_ns);
  }
};

}  // namespace jx
