#include "core/analysis/lanes.hpp"

#include "core/model/stage.hpp"

namespace jx {

void map_json(Json& json, LaneCall& call) {
  json.field("name", call.name);
  json.field("thread", call.thread);
  map_json(json, call.span);
  json.field("wait_us", call.wait_us);
  json.field("transfer_us", call.transfer_us);
  json.field("waited_for", call.waited_for);
}

void map_json(Json& json, GpuWork& work) {
  json.field("name", work.name);
  json.field("stream", work.stream);
  map_json(json, work.span);
  json.field("copy", work.is_copy);
  json.field_or_default("line", work.line);
  json.field_or_default("idle_us", work.idle_us);
}

void map_json(Json& json, LaneStretch& stretch) {
  json.field("name", stretch.name);
  json.field("thread", stretch.thread);
  map_json(json, stretch.span);
  json.field("activity", stretch.activity);
}

void map_json(Json& json, LaneRange& range) {
  json.field("name", range.name);
  json.field("thread", range.thread);
  map_json(json, range.span);
}

void map_json(Json& json, Lanes& lanes) {
  json.field("length_us", lanes.length_us);
  json.field("calls", lanes.calls);
  json.field("work", lanes.work);
  json.field_or_default("stretches", lanes.stretches);
  json.field_or_default("ranges", lanes.ranges);
  for (const LaneCall& call : lanes.calls) {
    for (const std::uint64_t place : call.waited_for) {
      if (place >= lanes.work.size()) json.fail("a call waited for work that is not listed");
    }
  }
}

}  // namespace jx
