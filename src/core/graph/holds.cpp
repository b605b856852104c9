#include "core/graph/holds.hpp"

#include <algorithm>
#include <tuple>

namespace jx {

void Holds::add(const Hold& hold, Effects& effects) {
  const auto identity = [](const Hold& h) {
    return std::tie(h.by.site, h.by.name, h.position.stream, h.access.offset, h.access.bytes,
                    h.access.writes, h.access.pitch, h.access.width);
  };
  std::vector<Hold>& holds = by_buffer_[hold.access.buffer];
  for (Hold& held : holds) {
    if (identity(held) != identity(hold)) continue;
    held = hold;
    return;
  }
  holds.push_back(hold);
  effects.gained.push_back(hold);
}

void Holds::release_ended(const StreamOrder& order, Effects& effects) {
  for (auto entry = by_buffer_.begin(); entry != by_buffer_.end();) {
    std::vector<Hold>& holds = entry->second;
    const auto ended = std::stable_partition(
        holds.begin(), holds.end(), [&](const Hold& h) { return !order.has_ended(h.position); });
    effects.released.insert(effects.released.end(), ended, holds.end());
    holds.erase(ended, holds.end());
    entry = holds.empty() ? by_buffer_.erase(entry) : std::next(entry);
  }
}

void Holds::release_buffer(Id buffer, Effects& effects) {
  effects.released.insert(effects.released.end(), on(buffer).begin(), on(buffer).end());
  by_buffer_.erase(buffer);
}

const std::vector<Hold>& Holds::on(Id buffer) const {
  static const std::vector<Hold> none;
  const auto found = by_buffer_.find(buffer);
  return found == by_buffer_.end() ? none : found->second;
}

Hazard hazard_against(HazardKind kind, Id buffer, const Hold& earlier, const StreamOrder& order) {
  const Position position = earlier.position;
  return {kind,
          buffer,
          earlier,
          {position.stream, order.event_after(position), !order.is_last(position)}};
}

}  // namespace jx
