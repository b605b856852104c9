#include "commands/bench/rows.hpp"

#include <algorithm>

#include "base/stats/ranking.hpp"
#include "base/stats/summary.hpp"
#include "commands/bench/run.hpp"

namespace jx {
namespace {

constexpr double kClockTickUs = 1e-3;

template <class Item>
void append(std::vector<Item>& to, const std::vector<Item>& more) {
  to.insert(to.end(), more.begin(), more.end());
}

Figure figure_of(const std::vector<double>& samples) {
  return {median(samples), percentile(samples, 0.99)};
}

using StagedFrame = std::vector<StageTiming>;

double length_us(const WholeFrame& frame) {
  return frame.length_us;
}

/// The transfer stage is the blocking call, and everything before it shares its stream.
Split split_of(const StagedFrame& frame) {
  std::vector<GpuWork> work;
  for (const StageTiming& timing : frame) {
    if (!timing.gpu) continue;
    const bool is_copy = timing.stage == Stage::Upload || timing.stage == Stage::Transfer;
    work.push_back({name_of(timing.stage), *timing.gpu, is_copy});
  }
  return split_call(find_stage(frame, Stage::Transfer).host, work);
}

RowRun row_run(const RouteSamples& samples) {
  RowRun run;
  run.samples_us = samples.consumed_us;
  run.delivered_us = samples.delivered_us;
  run.frame_us = gather(samples.frames, length_us);
  run.in_flight_latency_us = samples.in_flight_latency_us;
  run.in_flight_period_us = samples.in_flight_period_us;
  for (const StagedFrame& frame : samples.staged_frames) {
    const Split split = split_of(frame);
    run.wait_us.push_back(split.wait_us);
    run.transfer_us.push_back(split.transfer_us);
    run.overhead_us.push_back(split.overhead_us);
  }
  return run;
}

StageFigures stage_figures(const std::vector<StagedFrame>& frames, const StageTiming& like) {
  const auto median_length = [&](auto span_of) {
    return median(gather(frames, [&](const StagedFrame& frame) {
      return span_of(find_stage(frame, like.stage)).length_us();
    }));
  };
  StageFigures figures{like.stage, median_length([](const StageTiming& t) { return t.host; }), {}};
  if (like.gpu) figures.events_us = median_length([](const StageTiming& t) { return *t.gpu; });
  return figures;
}

AttributionFigures attribute(const RouteSamples& all) {
  std::vector<StagedFrame> frames = all.staged_frames;
  std::sort(frames.begin(), frames.end(), [](const StagedFrame& a, const StagedFrame& b) {
    return a.back().host.end_us < b.back().host.end_us;
  });
  AttributionFigures figures;
  figures.frame_us = figure_of(gather(all.frames, length_us));
  figures.frame_cpu_us =
      mean(gather(all.frames, [](const WholeFrame& frame) { return frame.cpu_us; }));
  figures.median_frame = frames[frames.size() / 2];
  for (const StageTiming& timing : figures.median_frame) {
    figures.stages.push_back(stage_figures(frames, timing));
    if (timing.stage == Stage::Transfer) {
      figures.blocking.call_us = figures.stages.back().cpu_timer_us;
    }
  }
  std::vector<Split> splits(frames.size());
  std::transform(frames.begin(), frames.end(), splits.begin(), split_of);
  figures.blocking.split = median_split(splits);
  figures.blocking.after_sync_us = median(all.after_sync_us);
  return figures;
}

void summarise_row(const std::vector<RunResult>& runs, BenchRow& row) {
  RouteSamples all;
  std::vector<double> first_frames_us;
  for (const RunResult& run : runs) {
    for (const RouteSamples& samples : run.routes) {
      if (samples.id != row.id) continue;
      row.masks_verified += samples.masks_verified;
      if (samples.status != RowStatus::Ok) {
        row.status = samples.status;
        row.reason = samples.reason;
        row.runs.clear();
        return;
      }
      if (samples.consumed_us.empty()) continue;
      row.runs.push_back(row_run(samples));
      first_frames_us.push_back(samples.first_frame_us.value());
      append(all.delivered_us, samples.delivered_us);
      append(all.consumed_us, samples.consumed_us);
      append(all.frames, samples.frames);
      append(all.after_sync_us, samples.after_sync_us);
      append(all.staged_frames, samples.staged_frames);
      append(all.in_flight_latency_us, samples.in_flight_latency_us);
      append(all.in_flight_period_us, samples.in_flight_period_us);
      all.bytes = std::max(all.bytes, samples.bytes);
      all.total_cpu_us += samples.total_cpu_us;
    }
  }
  if (row.runs.empty()) return;
  row.status = RowStatus::Ok;
  row.bytes = all.bytes;
  const Figure consumed_us = figure_of(all.consumed_us);
  row.ranking = {0,
                 figure_of(all.delivered_us),
                 consumed_us,
                 median(first_frames_us),
                 all.total_cpu_us / static_cast<double>(all.consumed_us.size()),
                 static_cast<double>(row.bytes) / std::max(consumed_us.median, kClockTickUs) / 1e3};
  if (!all.frames.empty()) row.attribution = attribute(all);
  if (!all.in_flight_period_us.empty()) {
    row.overlapped = {figure_of(all.in_flight_latency_us), 1e6 / median(all.in_flight_period_us)};
  }
}

void assign_ranks(std::vector<BenchRow>& rows) {
  std::vector<RunSamples> contenders;
  for (const BenchRow& row : rows) {
    if (!row.ranking) continue;
    contenders.emplace_back();
    for (const RowRun& run : row.runs) contenders.back().push_back(run.samples_us);
  }
  const std::vector<int> ranks = rank_with_ties(contenders);
  auto rank = ranks.begin();
  for (BenchRow& row : rows) {
    if (row.ranking) row.ranking->rank = *rank++;
  }
}

}  // namespace

std::vector<BenchRow> plan_rows(const BenchConfig& config,
                                const std::optional<DeviceTraits>& device) {
  std::vector<BenchRow> rows;
  for (const Route& route : routes_of(config)) {
    BenchRow row;
    row.id = route.id();
    row.strategy = route.strategy;
    row.payload = name_of(route.payload);
    if (argmax_on_gpu(route.payload)) row.postprocess = route.postprocess;
    row.in_flight = route.in_flight;
    row.graph = route.graph;
    row.bound = route.bound;
    row.crossing = find_strategy(route.strategy).crossing;
    row.bytes = buffer_bytes(route.payload, config.shape);
    if (device) row.reason = why_unsupported(route, config.shape, *device);
    if (row.reason) row.status = RowStatus::Unsupported;
    rows.push_back(row);
  }
  return rows;
}

std::optional<EngineTimes> summarise_engine(const std::vector<RunResult>& runs) {
  std::vector<EngineTimes> all;
  for (const RunResult& run : runs) append(all, run.engine_times);
  if (all.empty()) return std::nullopt;
  EngineTimes medians;
  for (const auto part :
       {&EngineTimes::alone_us, &EngineTimes::with_copies_us, &EngineTimes::timer_us,
        &EngineTimes::upload_us, &EngineTimes::enqueue_us, &EngineTimes::download_us}) {
    medians.*part = median(gather(all, [&](const EngineTimes& times) { return times.*part; }));
  }
  if (all.front().graph_us) {
    medians.graph_us =
        median(gather(all, [](const EngineTimes& times) { return times.graph_us.value(); }));
  }
  return medians;
}

void summarise_runs(const std::vector<RunResult>& runs, std::vector<BenchRow>& rows) {
  for (BenchRow& row : rows) summarise_row(runs, row);
  assign_ranks(rows);
}

}  // namespace jx
