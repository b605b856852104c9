#pragma once

#include <map>
#include <tuple>

#include "core/graph/hazard.hpp"
#include "core/graph/unawaited.hpp"

namespace jx {

/// The holds that are in force. The cost of a call does not grow with holds on other bytes.
class Holds {
 public:
  Holds() = default;
  Holds(const Holds&) = delete;
  Holds& operator=(const Holds&) = delete;

  /// A hold that repeats one in force, from the same site and stream, only extends it. Whatever is
  /// unordered with the older is unordered with the newer, and a loop with no sync stays bounded.
  void add(const Hold& hold, Effects& effects);

  void release_ended(const StreamOrder& order, Effects& effects);
  void release_buffer(Id buffer, Effects& effects);

  // Each of these lists the oldest first.
  std::vector<Hold> on(Id buffer) const;
  std::vector<Hold> in_conflict_with(const Access& access) const;
  const std::vector<Hold>& running_kernels() const { return running_kernels_; }

 private:
  /// The offset, and then all else that tells a hold from others on its buffer.
  using Identity =
      std::pair<std::uint64_t, std::tuple<std::uint32_t, std::uint32_t, Id, bool, std::uint64_t,
                                          std::uint64_t, std::uint64_t>>;

  struct Entry {
    Hold hold;
    std::uint64_t number = 0;
    Unawaited<const Entry*>::Handle end;
  };

  /// A buffer's holds are grouped by their lengths, to within a factor of two, so that a search
  /// knows how far before its bytes to start. The key is the buffer and the group's longest.
  using Groups = std::map<std::pair<Id, std::uint64_t>, std::map<Identity, Entry>>;

  static Identity identity_of(const Hold& hold);
  static Groups::key_type group_of(const Hold& hold);
  static std::vector<Hold> oldest_first(std::vector<const Entry*> entries);
  void add_running_kernel(const Hold& hold, Effects& effects);

  Groups groups_;
  Unawaited<const Entry*> ends_;
  std::uint64_t added_ = 0;
  std::vector<Hold> running_kernels_;
};

/// A hazard against an earlier hold, with its cure.
Hazard hazard_against(HazardKind kind, Id buffer, const Hold& earlier, const StreamOrder& order);

}  // namespace jx
