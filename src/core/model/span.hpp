#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

namespace jx {

/// A stretch of the host's clock.
struct Span {
  double start_us = 0;
  double end_us = 0;

  static Span of_ns(std::uint64_t start_ns, std::uint64_t end_ns) {
    return {static_cast<double>(start_ns) / 1e3, static_cast<double>(end_ns) / 1e3};
  }

  double length_us() const { return std::max(0.0, end_us - start_us); }

  /// The shortest span that covers both.
  Span with(const Span& other) const {
    return {std::min(start_us, other.start_us), std::max(end_us, other.end_us)};
  }

  /// The part inside `other`, which has no length if they do not meet.
  Span within(const Span& other) const {
    return {std::max(start_us, other.start_us), std::min(end_us, other.end_us)};
  }
};

/// Something that the GPU did, by the name that a report gives it.
struct GpuWork {
  std::string name;
  Span span;
  bool is_copy = false;      ///< Otherwise a kernel, a memset or a host function.
  std::uint64_t stream = 0;  ///< 0 if unknown.
  std::string line = {};     ///< The line that launched it, if that is known.
  double idle_us = 0;        ///< Where it stands for several pieces, the time between them.
};

}  // namespace jx
