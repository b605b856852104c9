#include "output/report/compare_report.hpp"

namespace jx {

Exit exit_for(const CompareReport& report) {
  if (report.gate == Gate::Pass) return Exit::Ok;
  return report.gate == Gate::Fail ? Exit::Against : Exit::NoVerdict;
}

void map_json(Json& json, CompareConfig& config) {
  json.field("base", config.base);
  json.field("new", config.now);
  json.field("compared", config.compared);
  json.field("threshold_percent", config.threshold_percent);
  json.field("metric", config.metric);
  json.field("inconclusive", config.inconclusive);
  json.field("force", config.force);
}

void map_json(Json& json, Difference& difference) {
  json.field("what", difference.what);
  json.field("base", difference.base);
  json.field("new", difference.now);
  json.field("blocks", difference.blocks);
}

void map_json(Json& json, CompareRow& row) {
  json.field("id", row.id);
  json.field("verdict", row.verdict);
  json.field("note", row.note);
  json.field("base_id", row.base_id);
  json.field("base_us", row.base_us);
  json.field("new_us", row.new_us);
  json.field("change_percent", row.change_percent);
  json.field("low_percent", row.low_percent);
  json.field("high_percent", row.high_percent);
  json.field("noise_percent", row.noise_percent);
  json.field("threshold_percent", row.threshold_percent);
  json.field("runs_needed", row.runs_needed);
  json.field("base_calls", row.base_calls);
  json.field("new_calls", row.new_calls);
  json.field("base_bytes", row.base_bytes);
  json.field("new_bytes", row.new_bytes);
}

void map_json(Json& json, LiveSummary& live) {
  json.field("elapsed_us", live.elapsed_us);
  json.field("limit_us", live.limit_us);
  json.field("frames", live.frames);
  json.field("base_frame_end", live.base_frame_end);
  json.field("new_frame_end", live.new_frame_end);
}

void map_json(Json& json, CompareReport& report) {
  map_json(json, static_cast<Report<CompareConfig, CompareRow>&>(report));
  json.field("gate", report.gate);
  json.field("differences", report.differences);
  json.field("confidence", report.confidence);
  json.field("base_runs", report.base_runs);
  json.field("new_runs", report.new_runs);
  json.field("runs_to_pass", report.runs_to_pass);
  if (json.reading() || report.live) json.field("live", report.live);
}

}  // namespace jx
