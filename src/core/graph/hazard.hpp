#pragma once

#include "core/graph/frontier.hpp"
#include "core/model/sighting.hpp"

namespace jx {

/// GPU work that the host has not yet waited for, and the bytes that it may still touch.
struct Hold {
  Position position;
  EarlierCall by;
  Access access;  ///< Every kernel also has one hold with no buffer, for as long as it may run.
  std::uint64_t serial = 0;
};

/// What a second access would have to wait for, to come after the first.
struct Cure {
  Id stream = 0;  ///< The stream of the first access; 0 where waiting would not help.
  Id event = 0;   ///< An event that is already recorded right after the first access, if any.
  bool stream_has_later_work = false;
};

/// A hazard of the call that has just been added.
struct Hazard {
  HazardKind kind = HazardKind::HostReadInFlight;
  Id buffer = 0;
  /// What the call races with. Its site is 0 where the call is wrong by itself, and it has only a
  /// site where the earlier call was an attach or a release.
  Hold earlier = {};
  Cure cure = {};
};

/// What one call changed.
struct Effects {
  Position position;  ///< The call's own, if it took a turn in a stream.
  std::vector<Hazard> hazards;
  std::vector<Hold> gained;
  std::vector<Hold> released;  ///< By a wait, these are what the call waited for.
};

}  // namespace jx
