#pragma once

#include "output/report/bench_report.hpp"

namespace jx {

struct WholeFrame {
  double length_us = 0;
  double cpu_us = 0;
};

/// What one process measured of one route.
struct RouteSamples {
  std::string id;
  RowStatus status = RowStatus::Ok;
  std::optional<std::string> reason;
  std::uint64_t masks_verified = 0;
  std::uint64_t bytes = 0;  ///< The size of the largest payload.

  std::optional<double> first_frame_us;
  std::vector<double> delivered_us;
  std::vector<double> consumed_us;
  double total_cpu_us = 0;  ///< The sum over the frames in consumed_us.

  std::vector<WholeFrame> frames;
  std::vector<std::vector<StageTiming>> staged_frames;
  std::vector<double> after_sync_us;

  std::vector<double> in_flight_latency_us;
  std::vector<double> in_flight_period_us;

  /// Runs `measure`. An Error from it ends this route, and no other.
  void attempt(const std::function<void()>& measure);
};

struct RunResult {
  std::vector<RouteSamples> routes;
  bool complete = false;
  std::vector<EngineTimes> engine_times = {};
  bool outputs_repeat =
      true;                   ///< Otherwise a frame that differs from the plain run proves nothing.
  bool frames_differ = true;  ///< Otherwise a stale result would pass.
};

void map_json(Json& json, WholeFrame& frame);
void map_json(Json& json, RouteSamples& samples);
void map_json(Json& json, RunResult& run);

}  // namespace jx
