#pragma once

#include "commands/bench/frames.hpp"
#include "commands/bench/gpu.hpp"
#include "output/report/sweep_report.hpp"

namespace jx {

// The two things that a worker process does for `sweep`.

constexpr const char* kSweepPrepareJob = "sweep-prepare";
constexpr const char* kSweepRunJob = "sweep-run";

struct SweepPreparation {
  GpuDescription gpu;
  std::uint64_t free_device_bytes = 0;
  std::optional<std::uint64_t> free_host_bytes;
};

struct SweepPoint {
  std::string strategy;
  std::uint64_t bytes = 0;
};

struct SweepRequest {
  SweepConfig config;
  std::vector<SweepPoint> points;  ///< The points that are still to be measured.
  int run_index = 0;
};

/// What one process measured of one point in one direction.
struct SweepSamples {
  SweepPoint point;
  Direction direction = Direction::ToHost;
  RowStatus status = RowStatus::Ok;
  std::optional<std::string> reason = std::nullopt;
  std::vector<double> alone_us = {};
  std::vector<double> with_cpu_us = {};
};

struct SweepRunResult {
  std::vector<SweepSamples> samples;
  bool complete = false;
};

void map_json(Json& json, SweepPreparation& preparation);
void map_json(Json& json, SweepPoint& point);
void map_json(Json& json, SweepRequest& request);
void map_json(Json& json, SweepSamples& samples);
void map_json(Json& json, SweepRunResult& run);

SweepPreparation prepare_sweep(const SweepRequest& request, const OpenGpu& open_gpu,
                               const ActivityListener& tell);

SweepRunResult run_sweep_once(const SweepRequest& request, const OpenGpu& open_gpu,
                              const ActivityListener& tell);

/// Measures each point once, for about `config.run_us` in all, with one buffer allocated at a time.
/// At each size the strategies come in a new order, but a strategy that lingers comes last.
SweepRunResult measure_sweep(Gpu& gpu, const SweepRequest& request, const RunHooks& hooks);

}  // namespace jx
