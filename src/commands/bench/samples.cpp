#include "commands/bench/samples.hpp"

namespace jx {

void RouteSamples::attempt(const std::function<void()>& measure) {
  try {
    measure();
  } catch (const Error& error) {
    status = error.exit() == Exit::Against ? RowStatus::WrongMask : RowStatus::Failed;
    reason = error.what();
  }
}

void map_json(Json& json, WholeFrame& frame) {
  json.field("length_us", frame.length_us);
  json.field("cpu_us", frame.cpu_us);
}

void map_json(Json& json, RouteSamples& samples) {
  json.field("id", samples.id);
  json.field("status", samples.status);
  json.field("reason", samples.reason);
  json.field("masks_verified", samples.masks_verified);
  json.field("bytes", samples.bytes);
  json.field("first_frame_us", samples.first_frame_us);
  json.field("delivered_us", samples.delivered_us);
  json.field("consumed_us", samples.consumed_us);
  json.field("total_cpu_us", samples.total_cpu_us);
  json.field("frames", samples.frames);
  json.field("staged_frames", samples.staged_frames);
  json.field("after_sync_us", samples.after_sync_us);
  json.field("in_flight_latency_us", samples.in_flight_latency_us);
  json.field("in_flight_period_us", samples.in_flight_period_us);
}

void map_json(Json& json, RunResult& run) {
  json.field("routes", run.routes);
  json.field("complete", run.complete);
  json.field("engine_times", run.engine_times);
  json.field("outputs_repeat", run.outputs_repeat);
  json.field("frames_differ", run.frames_differ);
}

}  // namespace jx
