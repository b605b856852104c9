#include "core/workload/taps.hpp"

#include <algorithm>

namespace jx {

std::vector<Tap> taps(int cells, int pixels) {
  const float scale =
      pixels > 1 ? static_cast<float>(cells - 1) / static_cast<float>(pixels - 1) : 0;
  std::vector<Tap> all;
  for (int i = 0; i < pixels; ++i) {
    const float position = scale * static_cast<float>(i);
    const int first = std::min(static_cast<int>(position), cells - 1);
    all.push_back({static_cast<std::size_t>(first),
                   static_cast<std::size_t>(std::min(first + 1, cells - 1)),
                   position - static_cast<float>(first)});
  }
  return all;
}

}  // namespace jx
