#include "core/changes/prediction.hpp"

namespace jx {

void map_json(Json& json, PredictedRate& rate) {
  json.field("fps", rate.fps);
  json.field("fps_low", rate.fps_low);
  json.field("fps_high", rate.fps_high);
  json.field("headroom_fps", rate.headroom_fps);
  json.field("latency_us", rate.latency_us);
}

void map_json(Json& json, ChangeAdvice& advice) {
  json.field("id", advice.id);
  json.field("file", advice.file);
  json.field("line", advice.line);
  json.field("direction", advice.direction);
  json.field("what", advice.what);
  json.field("hazard", advice.hazard);
  json.field("obstacles", advice.obstacles);
  json.field("example", advice.example);
}

void map_json(Json& json, PredictedChange& change) {
  map_json(json, static_cast<ChangeAdvice&>(change));
  map_json(json, static_cast<PredictedRate&>(change));
  json.field("worthwhile", change.is_worthwhile);
}

void map_json(Json& json, UnpredictedChange& change) {
  map_json(json, static_cast<ChangeAdvice&>(change));
  json.field("why", change.why);
  json.field("at_least_fps", change.at_least_fps);
}

void map_json(Json& json, CombinedChanges& combined) {
  json.field("ids", combined.ids);
  map_json(json, static_cast<PredictedRate&>(combined));
  json.field("limit", combined.limit);
}

void map_json(Json& json, RatePrediction& prediction) {
  json.field("why_none", prediction.why_none);
  json.field("replayed_fps", prediction.replayed_fps);
  json.field("untraced", prediction.untraced);
  json.field("together", prediction.together);
  json.field("unpredicted", prediction.unpredicted);
}

}  // namespace jx
