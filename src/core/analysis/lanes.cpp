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
}

void map_json(Json& json, Lanes& lanes) {
  json.field("length_us", lanes.length_us);
  json.field("calls", lanes.calls);
  json.field("work", lanes.work);
  for (const LaneCall& call : lanes.calls) {
    for (const std::uint64_t place : call.waited_for) {
      if (place >= lanes.work.size()) json.fail("a call waited for work that is not listed");
    }
  }
}

}  // namespace jx
