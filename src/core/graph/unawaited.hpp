#pragma once

#include <limits>
#include <map>
#include <vector>

#include "core/graph/stream_order.hpp"

namespace jx {

/// Values that each last until the host has waited for some position. A wait costs time for each
/// stream and for each value that it ends, and none for the values that stay.
template <class Value>
class Unawaited {
  using Entries = std::multimap<std::pair<Id, std::uint64_t>, Value>;

 public:
  using Handle = typename Entries::iterator;

  Handle add(Position position, Value value) {
    return entries_.emplace(std::make_pair(position.stream, position.tick), std::move(value));
  }

  void remove(Handle handle) { entries_.erase(handle); }

  /// Removes and returns the values whose positions the host has waited for.
  std::vector<Value> take_ended(const StreamOrder& order) {
    std::vector<Value> ended;
    for (auto entry = entries_.begin(); entry != entries_.end();) {
      const Position position{entry->first.first, entry->first.second};
      if (order.has_ended(position)) {
        ended.push_back(std::move(entry->second));
        entry = entries_.erase(entry);
      } else {
        entry = entries_.upper_bound({position.stream, std::numeric_limits<std::uint64_t>::max()});
      }
    }
    return ended;
  }

 private:
  Entries entries_;
};

}  // namespace jx
