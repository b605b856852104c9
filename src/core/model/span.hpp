#pragma once

#include <algorithm>
#include <string>

namespace jx {

/// A stretch of the host's clock.
struct Span {
  double start_us = 0;
  double end_us = 0;

  double length_us() const { return std::max(0.0, end_us - start_us); }

  /// The part inside `other`, which has no length if they do not meet.
  Span within(const Span& other) const {
    return {std::max(start_us, other.start_us), std::min(end_us, other.end_us)};
  }
};

/// Something that the GPU did, placed on the host's clock.
struct GpuWork {
  std::string name;
  Span span;
  bool is_copy = false;  ///< Otherwise a kernel, a memset or a host function.
};

}  // namespace jx
