#pragma once

#include "base/json.hpp"
#include "core/model/span.hpp"

namespace jx {

// What the CPU and the GPU did over a stretch of time, as it is drawn.

struct LaneCall {
  std::string name;
  std::uint64_t thread = 0;
  Span span;
  double wait_us = 0;  ///< The wait is at the start of the call.
  double transfer_us = 0;
  std::vector<std::uint64_t> waited_for;  ///< Places in Lanes::work: its last kernel and last copy.
};

struct Lanes {
  std::vector<LaneCall> calls;
  std::vector<GpuWork> work;
  double length_us = 0;  ///< Times count from 0.
};

void map_json(Json& json, LaneCall& call);
void map_json(Json& json, GpuWork& work);
void map_json(Json& json, Lanes& lanes);

}  // namespace jx
