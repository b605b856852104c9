#include "core/graph/managed_rules.hpp"

#include <algorithm>

namespace jx {
namespace {

/// Keeps the history bounded in a loop that never waits.
constexpr std::size_t kMostPendingAttaches = 64;

}  // namespace

template <class IsDone>
std::vector<ManagedRules::Change> ManagedRules::possible(Id buffer, IsDone is_done) const {
  const auto found = attachments_.find(buffer);
  if (found == attachments_.end()) return {};
  const std::vector<Change>& changes = found->second;
  auto first = changes.end() - 1;
  while (first != changes.begin() && !is_done(first->position)) --first;
  return {first, changes.end()};
}

void ManagedRules::allocate(const Call& call) {
  attachments_[call.buffer] = {{call.attachment, {}, call.site}};
}

void ManagedRules::attach(const Call& call, Position position, Effects& effects) {
  std::vector<Change> changes = as_host_knows(call.buffer);
  if (changes.empty()) return;
  if (changes.size() > kMostPendingAttaches) changes.erase(changes.begin() + 1);
  changes.push_back({call.attachment, position, call.site});
  attachments_[call.buffer] = changes;
  if (call.attachment == Attachment::Global) return;
  const HazardKind kind = call.attachment == Attachment::Host ? HazardKind::HostAttachedUsedByGpu
                                                              : HazardKind::AttachedToAnotherStream;
  for (const Hold& hold : holds_.on(call.buffer)) {
    if (hold.by.is_kernel && !order_.precedes_last(hold.position, position.stream)) {
      effects.hazards.push_back(hazard_against(kind, call.buffer, hold, order_));
    }
  }
}

void ManagedRules::check_kernel(Id stream, Id buffer, Effects& effects) const {
  const auto is_done = [&](Position earlier) { return order_.precedes_last(earlier, stream); };
  for (const Change& change : possible(buffer, is_done)) {
    const Hold attach{{}, {change.site}, {}};
    if (change.attachment == Attachment::Host) {
      effects.hazards.push_back({HazardKind::HostAttachedUsedByGpu, buffer, attach});
    } else if (change.attachment == Attachment::Single && change.position.stream != stream) {
      effects.hazards.push_back({HazardKind::AttachedToAnotherStream, buffer, attach});
    }
  }
}

bool ManagedRules::gives_to(const std::vector<Change>& changes, const Hold& kernel) {
  return std::any_of(changes.begin(), changes.end(), [&](const Change& change) {
    return change.attachment == Attachment::Global ||
           (change.attachment == Attachment::Single &&
            change.position.stream == kernel.position.stream);
  });
}

std::vector<ManagedRules::Change> ManagedRules::as_host_knows(Id buffer) const {
  return possible(buffer, [&](Position earlier) { return order_.has_ended(earlier); });
}

void ManagedRules::check_host(Id buffer, Effects& effects) const {
  const std::vector<Change> changes = as_host_knows(buffer);
  for (const Hold& kernel : holds_.running_kernels()) {
    if (!gives_to(changes, kernel)) continue;
    effects.hazards.push_back(
        hazard_against(HazardKind::ManagedTouchedWhileBusy, buffer, kernel, order_));
  }
}

bool ManagedRules::shuts_out_host(Id buffer) const {
  const std::vector<Change> changes = as_host_knows(buffer);
  const std::vector<Hold>& kernels = holds_.running_kernels();
  return std::any_of(kernels.begin(), kernels.end(),
                     [&](const Hold& kernel) { return gives_to(changes, kernel); });
}

}  // namespace jx
