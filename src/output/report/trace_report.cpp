#include "output/report/trace_report.hpp"

namespace jx {

void map_json(Json& json, TraceConfig& config) {
  json.field("command", config.command);
  json.field("record_us", config.record_us);
  json.field("skip_us", config.skip_us);
  json.field("runs", config.runs);
  json.field("inject", config.injection);
  json.field_or_default("own_code", config.own_code);
  json.field_or_default("way_in", config.way);
  json.field_or_default("private", config.is_private);
  json.field("frames", config.frames);
  json.field("frame_end", config.frame_end);
  json.field_or_default("predict", config.predicts);
}

void map_json(Json& json, LineRun& run) {
  json.field("frames", run.frames);
  json.field("calls", run.calls);
  json.field("bytes", run.bytes);
  json.field("blocked_us", run.blocked_us);
  json.field("samples_us", run.samples_us);
  json.field("wait_us", run.wait_us);
  json.field("transfer_us", run.transfer_us);
}

void map_json(Json& json, LineTotals& line) {
  json.field("id", line.id);
  json.field("file", line.file);
  json.field("line", line.line);
  json.field("function", line.function);
  json.field("library", line.library);
  json.field("text", line.text);
  json.field("python", line.python);
  json.field("api", line.api);
  json.field("direction", line.direction);
  json.field("memory", line.memory);
  json.field("calls", line.calls);
  json.field("bytes", line.bytes);
  json.field("blocked_us", line.blocked_us);
  json.field("wait_us", line.split.wait_us);
  json.field("transfer_us", line.split.transfer_us);
  json.field("overhead_us", line.split.overhead_us);
  json.field("ceiling_us", line.ceiling_us);
  json.field("cpu_us", line.cpu_us);
  json.field("median_us", line.median_us);
  json.field("p99_us", line.p99_us);
  json.field("waited_for", line.split.waited_for);
  json.field("startup_calls", line.startup_calls);
  json.field("startup_blocked_us", line.startup_blocked_us);
  json.field("after_loop_calls", line.after_loop_calls);
  json.field("after_loop_blocked_us", line.after_loop_blocked_us);
  json.field("runs", line.runs);
}

void map_json(Json& json, FrameLoop& loop) {
  json.field("marker", loop.marker);
  json.field("frames", loop.frames);
  json.field("period_us", loop.period_us);
  json.field("period_p99_us", loop.period_p99_us);
  json.field("first_frame_us", loop.first_frame_us);
  json.field("startup_us", loop.startup_us);
  json.field("late_frames", loop.late_frames);
}

void map_json(Json& json, RunTotals& run) {
  json.field("exit_status", run.exit_status);
  json.field("signal", run.signal);
  json.field("stopped", run.stopped);
  json.field("processes", run.processes);
  json.field("records", run.records);
  json.field("lost_records", run.lost_records);
  json.field("missing_us", run.missing_us);
  json.field("loop", run.loop);
  json.field("steady_us", run.steady_us);
  json.field("gpu_busy_us", run.gpu_busy_us);
  json.field("kernel_us", run.kernel_us);
  json.field("launches", run.launches);
  json.field("median_frame", run.median_frame);
}

void map_json(Json& json, TraceReport& report) {
  map_json(json, static_cast<Report<TraceConfig, LineTotals>&>(report));
  json.field_or_default("loops", report.loops);
  json.field("runs", report.runs);
  json.field_or_default("rows_by_direction", report.rows_by_direction);
  json.field_or_default("upper_bounds", report.upper_bounds);
  json.field_or_default("not_looked_for", report.not_looked_for);
  json.field_or_default("other_cuda_users", report.other_cuda_users);
  json.field_or_default("changes", report.changes);
  json.field("prediction", report.prediction);
  json.field("costs", report.costs);
}

}  // namespace jx
