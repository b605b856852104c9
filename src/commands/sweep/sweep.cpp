#include "commands/sweep/sweep.hpp"

#include <map>

#include "base/stats/summary.hpp"
#include "commands/sweep/sweep_summary.hpp"

namespace jx {
namespace {

std::string sweep_row_id(const SweepPoint& point, SweepMode mode) {
  return strf("{}/{}/{}{}", point.strategy, name_of(mode.direction), point.bytes,
              mode.cpu_reads ? "/cpu" : "");
}

std::optional<std::string> why_too_large(std::uint64_t need, std::optional<std::uint64_t> free,
                                         const char* kind) {
  if (!free || need <= *free / 4 * 3) return std::nullopt;
  return strf("{} {} of {} that is free", kLackedMemory, size_phrase(*free), kind);
}

/// Each point takes its size once on the host and once on the device.
std::optional<std::string> why_left_out(const SweepPoint& point, const SweepPreparation& machine) {
  const DeviceTraits& traits = machine.gpu.traits;
  const Needs needs = find_strategy(point.strategy).needs;
  if (auto reason = why_unsupported(needs, traits, 0)) return reason;
  if (why_unsupported(needs, traits, point.bytes)) {
    return strf("over our limit of {} for managed memory", size_phrase(kManagedLimitBytes));
  }
  if (traits.integrated) {
    // The CPU and the GPU share one memory, and CUDA's own figure leaves out the file cache.
    return why_too_large(2 * point.bytes,
                         machine.free_host_bytes.value_or(machine.free_device_bytes), "memory");
  }
  if (auto reason = why_too_large(point.bytes, machine.free_host_bytes, "memory")) return reason;
  // Managed memory moves into the GPU's own, beside the device buffer.
  const bool is_managed = needs == Needs::ManagedMemory || needs == Needs::ConcurrentManagedAccess;
  return why_too_large(point.bytes * (is_managed ? 2 : 1), machine.free_device_bytes, "GPU memory");
}

/// Also lists the points that can be measured.
std::vector<SweepRow> plan_sweep(SweepRequest& request, const SweepPreparation* machine) {
  std::vector<SweepRow> rows;
  for (const std::string& strategy : request.config.strategies) {
    for (const std::uint64_t bytes : request.config.sizes) {
      const SweepPoint point{strategy, bytes};
      const auto reason = machine != nullptr ? why_left_out(point, *machine) : std::nullopt;
      if (machine != nullptr && !reason) request.points.push_back(point);
      for (const SweepMode mode : modes_of(request.config)) {
        SweepRow row;
        row.id = sweep_row_id(point, mode);
        row.strategy = strategy;
        row.bytes = bytes;
        row.mode = mode;
        row.reason = reason;
        if (reason) row.status = RowStatus::Unsupported;
        rows.push_back(row);
      }
    }
  }
  return rows;
}

/// A row that failed in any run gets no figures.
void add_samples(const SweepSamples& samples, SweepRow& row) {
  if (row.status != RowStatus::Ok && row.status != RowStatus::NotMeasured) return;
  row.status = samples.status;
  row.reason = samples.reason;
  if (samples.status == RowStatus::Ok) {
    row.runs.push_back({row.mode.cpu_reads ? samples.with_cpu_us : samples.alone_us});
  } else {
    row.runs.clear();
  }
}

void summarise_sweep_runs(const std::vector<SweepRunResult>& runs, std::vector<SweepRow>& rows) {
  std::map<std::string, SweepRow*> by_id;
  for (SweepRow& row : rows) by_id[row.id] = &row;
  for (const SweepRunResult& run : runs) {
    for (const SweepSamples& samples : run.samples) {
      for (const bool cpu_reads : {false, true}) {
        add_samples(samples,
                    *by_id.at(sweep_row_id(samples.point, {samples.direction, cpu_reads})));
      }
    }
  }
  for (SweepRow& row : rows) {
    if (row.status != RowStatus::Ok) continue;
    row.latency_us = median(pooled(samples_of(row)));
    row.gb_per_s = static_cast<double>(row.bytes) / *row.latency_us / 1e3;
  }
}

/// Returns whether every run was finished.
bool repeat_sweep(SweepRequest& request, std::optional<double> end_us, const SweepWorkers& workers,
                  std::vector<SweepRunResult>& runs) {
  double longest_us = 0;
  for (; request.run_index < request.config.runs && !request.points.empty(); ++request.run_index) {
    const double start_us = workers.now_us();
    if (interrupted()) return false;
    if (end_us && !runs.empty() && start_us + longest_us > *end_us) {
      request.config.runs = request.run_index;
      break;
    }
    runs.push_back(workers.run(request));
    if (!runs.back().complete) return false;
    longest_us = std::max(longest_us, workers.now_us() - start_us);
  }
  return true;
}

}  // namespace

std::vector<std::uint64_t> sizes_between(std::uint64_t first, std::uint64_t last, int factor) {
  std::vector<std::uint64_t> sizes;
  for (std::uint64_t size = first; size < last; size *= static_cast<std::uint64_t>(factor)) {
    sizes.push_back(size);
  }
  sizes.push_back(last);
  return sizes;
}

Measured<SweepReport> run_sweep(const SweepConfig& config, std::optional<double> limit_us,
                                const SweepWorkers& workers, const Board& board) {
  std::optional<double> end_us;
  if (limit_us) end_us = workers.now_us() + *limit_us;
  SweepRequest request{config, {}, 0};
  SweepReport report;
  report.machine = describe_machine(std::nullopt, board);
  report.results = plan_sweep(request, nullptr);
  std::vector<SweepRunResult> runs;
  const std::optional<Error> failure = catch_early_end(runs, [&] {
    const SweepPreparation preparation = workers.prepare(request);
    report.machine = describe_machine(preparation.gpu, board);
    report.results = plan_sweep(request, &preparation);
    report.complete = repeat_sweep(request, end_us, workers, runs);
  });
  report.config = request.config;
  summarise_sweep_runs(runs, report.results);
  summarise_sweep(report);
  return finish_report(std::move(report), failure);
}

}  // namespace jx
