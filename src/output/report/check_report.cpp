#include "output/report/check_report.hpp"

#include "base/format.hpp"

namespace jx {
namespace {

void map_place(Json& json, const std::string& prefix, Place& place) {
  json.field(prefix + "file", place.file);
  json.field(prefix + "line", place.line);
  json.field(prefix + "function", place.function);
  json.field(prefix + "module", place.module);
  json.field(prefix + "text", place.text);
  json.field(prefix + "generated", place.generated);
}

}  // namespace

std::string place_name(const Place& place) {
  if (place.file) return strf("{}:{}", *place.file, place.line.value_or(0));
  if (place.module.empty()) return place.function;
  return strf("{} in {}", place.function, place.module);
}

void map_json(Json& json, CheckConfig& config) {
  json.field("command", config.command);
  json.field("record_us", config.record_us);
  json.field("inject", config.injection);
  json.field("for", config.target);
  json.field("serialize", config.serialize);
  json.field("parameter_sizes", config.parameter_sizes);
  json.field("suppress", config.suppress);
  json.field_or_default("own_code", config.own_code);
  json.field_or_default("way_in", config.way);
  json.field_or_default("private", config.is_private);
  json.field("frames", config.frames);
}

void map_json(Json& json, CheckRow& row) {
  json.field("id", row.id);
  json.field("finding", row.finding);
  json.field("certainty", row.certainty);
  map_place(json, "", row.place);
  map_place(json, "other_", row.other);
  json.field("count", row.count);
  json.field("message", row.message);
  json.field("advice", row.advice);
}

void map_json(Json& json, Watched& watched) {
  json.field("processes", watched.processes);
  json.field("buffers", watched.buffers);
  json.field("transfers", watched.transfers);
  json.field("kernels", watched.kernels);
}

void map_json(Json& json, Gap& gap) {
  json.field("id", gap.id);
  json.field("count", gap.count);
  json.field("message", gap.message);
}

void map_json(Json& json, Suppressed& suppressed) {
  json.field("rule", suppressed.rule);
  json.field("rows", suppressed.rows);
}

void map_json(Json& json, CheckReport& report) {
  map_json(json, static_cast<Report<CheckConfig, CheckRow>&>(report));
  json.field("watched", report.watched);
  json.field("not_checked", report.not_checked);
  json.field("suppressed", report.suppressed);
  json.field("told_concurrent_managed_access", report.told_concurrent_managed_access);
}

}  // namespace jx
