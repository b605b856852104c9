#include "measure/samples.hpp"

namespace jx {

void map_json(Json& json, WholeFrame& frame) {
  json.field("stages", frame.stages);
  json.field("cpu_us", frame.cpu_us);
}

void map_json(Json& json, StrategySamples& samples) {
  json.field("strategy", samples.strategy);
  json.field("status", samples.status);
  json.field("reason", samples.reason);
  json.field("masks_verified", samples.masks_verified);
  json.field("first_frame_us", samples.first_frame_us);
  json.field("delivered_us", samples.delivered_us);
  json.field("consumed_us", samples.consumed_us);
  json.field("total_cpu_us", samples.total_cpu_us);
  json.field("frames", samples.frames);
  json.field("after_sync_us", samples.after_sync_us);
}

void map_json(Json& json, RunResult& run) {
  json.field("strategies", run.strategies);
  json.field("complete", run.complete);
}

}  // namespace jx
