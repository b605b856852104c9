#pragma once

#include "core/graph/frontier.hpp"
#include "core/model/hazard_kind.hpp"

namespace jx {

/// GPU work that the host has not yet waited for, and the bytes that it may still touch.
struct Hold {
  Position position;
  Id site = 0;
  bool is_kernel = false;
  Access access;  ///< Every kernel also has one hold with no buffer, for as long as it may run.
  std::uint64_t serial = 0;
};

/// What a second access would have to wait for, to come after the first.
struct Cure {
  Id stream = 0;  ///< The first access's; 0 where waiting would not help.
  Id event = 0;   ///< One that is already recorded right after it, if any.
  bool stream_has_later_work = false;
};

struct Hazard {
  HazardKind kind = HazardKind::HostReadInFlight;
  Id site = 0;
  Id other_site = 0;  ///< The earlier of the two; 0 where one record is wrong by itself.
  Id buffer = 0;
  Cure cure = {};
  Hold earlier = {};  ///< What it races with, if that is a hold.
};

/// What one record changed.
struct Effects {
  std::vector<Hazard> hazards;
  std::vector<Hold> gained;
  std::vector<Hold> released;  ///< By a wait, these are what the call waited for.
};

}  // namespace jx
