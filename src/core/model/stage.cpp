#include "core/model/stage.hpp"

namespace jx {

void map_json(Json& json, Span& span) {
  json.field("start_us", span.start_us);
  json.field("end_us", span.end_us);
}

void map_json(Json& json, StageTiming& timing) {
  json.field("stage", timing.stage);
  json.field("host", timing.host);
  json.field("gpu", timing.gpu);
}

}  // namespace jx
