#pragma once

#include "core/analysis/index.hpp"

namespace jx {

/// What the source says of the loops round a path. With no source, there are none.
class Nesting {
 public:
  Nesting(const Index& index, std::uint32_t path);

  /// How many loops are round it, in all of its functions.
  int depth() const { return depth_; }

  /// Whether it is under an `if` inside the innermost loop, so that a pass may not reach it.
  bool is_conditional() const { return is_conditional_; }

  /// Whether another path is in the innermost loop too.
  bool holds(std::uint32_t other) const;

 private:
  const Index& index_;
  const Path& path_;
  std::size_t level_ = 0;  // The place in the path of the line that is in the innermost loop.
  int depth_ = 0;
  bool is_conditional_ = false;
};

}  // namespace jx
