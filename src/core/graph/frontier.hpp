#pragma once

#include <utility>
#include <vector>

#include "core/model/call.hpp"

namespace jx {

/// An operation, by its place in its stream, counted from 1.
struct Position {
  Id stream = 0;
  std::uint64_t tick = 0;
};

/// A vector clock: how far into each stream everything is known to have ended.
class Frontier {
 public:
  bool covers(Position position) const { return reach(position.stream) >= position.tick; }
  std::uint64_t reach(Id stream) const;

  void include(Position position);
  void include(const Frontier& other);

  /// Drops what `other` covers, which keeps a clock small once the host has waited for most of it.
  void forget(const Frontier& other);

  /// The last position in each stream.
  const std::vector<Position>& positions() const { return positions_; }

 private:
  std::vector<Position> positions_;  // by stream
};

}  // namespace jx
