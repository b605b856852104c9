#include "output/report/sweep_report.hpp"

namespace jx {
namespace {

void map_mode(Json& json, SweepMode& mode) {
  json.field("direction", mode.direction);
  json.field("cpu_reads", mode.cpu_reads);
}

}  // namespace

std::vector<SweepMode> modes_of(const SweepConfig& config) {
  std::vector<SweepMode> modes;
  for (const Direction direction : config.directions) {
    for (const bool cpu_reads : {false, true}) modes.push_back({direction, cpu_reads});
  }
  return modes;
}

std::string mode_phrase(const SweepMode& mode) {
  if (mode.direction == Direction::ToHost) {
    return mode.cpu_reads ? "to the host, read by the CPU" : "to the host";
  }
  return mode.cpu_reads ? "to the device, written by the CPU" : "to the device";
}

std::string size_phrase(std::uint64_t bytes) {
  std::string text = format_bytes(bytes);
  const std::size_t zero = text.find(".0 ");
  return zero == std::string::npos ? text : text.erase(zero, 2);
}

void map_json(Json& json, SweepConfig& config) {
  json.field("sizes_bytes", config.sizes);
  json.field("strategies", config.strategies);
  json.field("directions", config.directions);
  json.field("runs", config.runs, 1, kMaxRuns);
  json.field("run_us", config.run_us, kMinRunUs, kMaxRunUs);
  json.field("wait", config.wait);
  json.field("device", config.device, 0, kMaxDevice);
}

void map_json(Json& json, SweepRun& run) {
  json.field("samples_us", run.samples_us);
}

void map_json(Json& json, SweepRow& row) {
  json.field("id", row.id);
  json.field("strategy", row.strategy);
  json.field("bytes", row.bytes);
  map_mode(json, row.mode);
  json.field("status", row.status);
  json.field("reason", row.reason);
  json.field("latency_us", row.latency_us);
  json.field("gb_per_s", row.gb_per_s);
  json.field("runs", row.runs);
}

void map_json(Json& json, SweepCurve& curve) {
  json.field("strategy", curve.strategy);
  map_mode(json, curve.mode);
  json.field("fixed_us", curve.fixed_us);
  json.field("peak_gb_per_s", curve.peak_gb_per_s);
  json.field("peak_bytes", curve.peak_bytes);
}

void map_json(Json& json, SweepLead& lead) {
  json.field("strategy", lead.strategy);
  map_mode(json, lead.mode);
  json.field("from_bytes", lead.from_bytes);
  json.field("to_bytes", lead.to_bytes);
}

void map_json(Json& json, SweepReport& report) {
  map_json(json, static_cast<Report<SweepConfig, SweepRow>&>(report));
  json.field_or_default("curves", report.curves);
  json.field_or_default("best", report.best);
}

}  // namespace jx
