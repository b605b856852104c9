#include "core/graph/holds.hpp"

#include <algorithm>

#include "base/sorting.hpp"

namespace jx {

Holds::Identity Holds::identity_of(const Hold& hold) {
  const Access& access = hold.access;
  return {access.offset, std::make_tuple(hold.by.site, hold.by.name, hold.position.stream,
                                         access.writes, access.bytes, access.pitch, access.width)};
}

Holds::Groups::key_type Holds::group_of(const Hold& hold) {
  std::uint64_t longest = 0;
  while (longest < hold.access.bytes) longest = 2 * longest + 1;
  return {hold.access.buffer, longest};
}

std::vector<Hold> Holds::oldest_first(std::vector<const Entry*> entries) {
  sort_by(entries, [](const Entry* entry) { return entry->number; });
  std::vector<Hold> holds;
  holds.reserve(entries.size());
  for (const Entry* entry : entries) holds.push_back(entry->hold);
  return holds;
}

// Every launch comes here, and there is at most one of these for each kernel, site and stream.
void Holds::add_running_kernel(const Hold& hold, Effects& effects) {
  for (Hold& held : running_kernels_) {
    if (identity_of(held) != identity_of(hold)) continue;
    held = hold;
    return;
  }
  running_kernels_.push_back(hold);
  effects.gained.push_back(hold);
}

void Holds::add(const Hold& hold, Effects& effects) {
  if (hold.access.buffer == 0) return add_running_kernel(hold, effects);
  const auto found = groups_[group_of(hold)].try_emplace(identity_of(hold));
  Entry& entry = found.first->second;
  if (found.second) {
    entry.number = ++added_;
    effects.gained.push_back(hold);
  } else {
    ends_.remove(entry.end);
  }
  entry.hold = hold;
  entry.end = ends_.add(hold.position, &entry);
}

void Holds::release_ended(const StreamOrder& order, Effects& effects) {
  const auto ended =
      std::stable_partition(running_kernels_.begin(), running_kernels_.end(),
                            [&](const Hold& hold) { return !order.has_ended(hold.position); });
  effects.released.insert(effects.released.end(), ended, running_kernels_.end());
  running_kernels_.erase(ended, running_kernels_.end());
  for (const Entry* entry : ends_.take_ended(order)) {
    const Hold& hold = effects.released.emplace_back(entry->hold);
    const auto group = groups_.find(group_of(hold));
    group->second.erase(identity_of(hold));
    if (group->second.empty()) groups_.erase(group);
  }
}

void Holds::release_buffer(Id buffer, Effects& effects) {
  auto group = groups_.lower_bound({buffer, 0});
  for (; group != groups_.end() && group->first.first == buffer; group = groups_.erase(group)) {
    for (const auto& held : group->second) {
      effects.released.push_back(held.second.hold);
      ends_.remove(held.second.end);
    }
  }
}

std::vector<Hold> Holds::on(Id buffer) const {
  std::vector<const Entry*> found;
  for (auto group = groups_.lower_bound({buffer, 0});
       group != groups_.end() && group->first.first == buffer; ++group) {
    for (const auto& held : group->second) found.push_back(&held.second);
  }
  return oldest_first(found);
}

std::vector<Hold> Holds::in_conflict_with(const Access& access) const {
  std::vector<const Entry*> found;
  for (auto group = groups_.lower_bound({access.buffer, 0});
       group != groups_.end() && group->first.first == access.buffer; ++group) {
    const std::uint64_t earliest = access.offset - std::min(access.offset, group->first.second);
    const auto end = group->second.lower_bound({access.offset + access.bytes, {}});
    for (auto held = group->second.lower_bound({earliest, {}}); held != end; ++held) {
      if (held->second.hold.access.conflicts_with(access)) found.push_back(&held->second);
    }
  }
  return oldest_first(found);
}

Hazard hazard_against(HazardKind kind, Id buffer, const Hold& earlier, const StreamOrder& order) {
  const Position position = earlier.position;
  return {kind,
          buffer,
          earlier,
          {position.stream, order.event_after(position), !order.is_last(position)}};
}

}  // namespace jx
