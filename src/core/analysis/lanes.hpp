#pragma once

#include "base/json.hpp"
#include "core/model/span.hpp"

namespace jx {

// What the CPU and the GPU did over a stretch of time, as it is drawn.

struct LaneCall {
  std::string name;
  std::uint64_t thread = 0;
  Span span;
  double wait_us = 0;  ///< At its start.
  double transfer_us = 0;
  std::vector<std::uint64_t> waited_for;  ///< Places in Lanes::work: its last kernel and last copy.
};

struct LaneWork {
  std::string name;
  std::uint64_t stream = 0;  ///< 0 if unknown.
  Span span;
  bool is_copy = false;
};

struct Lanes {
  std::vector<LaneCall> calls;
  std::vector<LaneWork> work;
  double length_us = 0;  ///< Times count from 0.
};

void map_json(Json& json, LaneCall& call);
void map_json(Json& json, LaneWork& work);
void map_json(Json& json, Lanes& lanes);

}  // namespace jx
