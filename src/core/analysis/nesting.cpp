#include "core/analysis/nesting.hpp"

namespace jx {

Nesting::Nesting(const Index& index, std::uint32_t path) : index_(index), path_(index.paths[path]) {
  for (std::size_t level = 0; level < path_.size(); ++level) {
    for (const std::uint32_t first : index.loops_round[path_[level]]) {
      if (first == 0) continue;
      ++depth_;
      level_ = level;
      is_conditional_ = false;
    }
    is_conditional_ = is_conditional_ || index.conditional_lines.count(path_[level]) != 0;
  }
}

bool Nesting::holds(std::uint32_t other) const {
  const Path& path = index_.paths[other];
  if (depth_ == 0 || path.size() <= level_) return false;
  const std::uint32_t line = path_[level_];
  return std::equal(path.begin(), path.begin() + static_cast<std::ptrdiff_t>(level_),
                    path_.begin()) &&
         index_.is_in_loop(path[level_], index_.lines[line].file.value_or(""),
                           index_.loops_round[line][0]);
}

}  // namespace jx
