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

enum class Activity : std::uint8_t { Computing, Asleep, Waiting, Transferring };

template <>
struct EnumNames<Activity> {
  static constexpr const char* kWhat = "activity";
  static std::vector<std::string> names() {
    return {"computing", "asleep", "waiting", "transferring"};
  }
};

/// A thread's time on one line. A thread's stretches do not overlap.
struct LaneStretch {
  std::string name;
  std::uint64_t thread = 0;
  Span span;
  Activity activity = Activity::Computing;
};

struct LaneRange {
  std::string name;
  std::uint64_t thread = 0;
  Span span;
};

struct Lanes {
  std::vector<LaneCall> calls;
  std::vector<GpuWork> work;
  double length_us = 0;  ///< Times count from 0.
  std::vector<LaneStretch> stretches = {};
  std::vector<LaneRange> ranges = {};
};

void map_json(Json& json, LaneCall& call);
void map_json(Json& json, GpuWork& work);
void map_json(Json& json, LaneStretch& stretch);
void map_json(Json& json, LaneRange& range);
void map_json(Json& json, Lanes& lanes);

}  // namespace jx
