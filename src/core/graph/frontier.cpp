#include "core/graph/frontier.hpp"

#include <algorithm>

namespace jx {
namespace {

template <class Positions>
auto place_for(Positions& positions, Id stream) {
  return std::lower_bound(positions.begin(), positions.end(), stream,
                          [](const Position& position, Id id) { return position.stream < id; });
}

}  // namespace

std::uint64_t Frontier::reach(Id stream) const {
  const auto found = place_for(positions_, stream);
  return found != positions_.end() && found->stream == stream ? found->tick : 0;
}

void Frontier::include(Position position) {
  const auto found = place_for(positions_, position.stream);
  if (found != positions_.end() && found->stream == position.stream) {
    found->tick = std::max(found->tick, position.tick);
  } else {
    positions_.insert(found, position);
  }
}

void Frontier::include(const Frontier& other) {
  if (&other == this) return;
  for (const Position& position : other.positions_) include(position);
}

void Frontier::forget(const Frontier& other) {
  positions_.erase(std::remove_if(positions_.begin(), positions_.end(),
                                  [&](const Position& position) { return other.covers(position); }),
                   positions_.end());
}

}  // namespace jx
