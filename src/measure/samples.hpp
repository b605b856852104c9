#pragma once

#include "report/bench_report.hpp"

namespace jx {

/// Times count from the start of the frame.
struct WholeFrame {
  std::vector<StageTiming> stages;
  double cpu_us = 0;
};

/// What one process measured of one strategy.
struct StrategySamples {
  std::string strategy;
  RowStatus status = RowStatus::Ok;
  std::optional<std::string> reason;
  std::uint64_t masks_verified = 0;

  std::optional<double> first_frame_us;
  std::vector<double> delivered_us;
  std::vector<double> consumed_us;
  double total_cpu_us = 0;  ///< Over the frames in consumed_us.

  std::vector<WholeFrame> frames;
  std::vector<double> after_sync_us;
};

struct RunResult {
  std::vector<StrategySamples> strategies;
  bool complete = false;
};

void map_json(Json& json, WholeFrame& frame);
void map_json(Json& json, StrategySamples& samples);
void map_json(Json& json, RunResult& run);

}  // namespace jx
