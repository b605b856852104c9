#pragma once

#include <map>

#include "core/graph/hazard.hpp"
#include "core/graph/stream_order.hpp"

namespace jx {

/// The holds that are in force, by buffer.
class Holds {
 public:
  /// A hold that repeats one in force, from the same site and stream, only extends it. Whatever is
  /// unordered with the older is unordered with the newer, and a loop with no sync stays bounded.
  void add(const Hold& hold, Effects& effects);

  void release_ended(const StreamOrder& order, Effects& effects);
  void release_buffer(Id buffer, Effects& effects);

  const std::vector<Hold>& on(Id buffer) const;
  const std::vector<Hold>& running_kernels() const { return on(0); }

 private:
  std::map<Id, std::vector<Hold>> by_buffer_;
};

/// A hazard against an earlier hold, with its cure.
Hazard hazard_against(HazardKind kind, Id buffer, const Hold& earlier, const StreamOrder& order);

}  // namespace jx
