#include "output/report/scenario_report.hpp"

namespace jx {

void map_json(Json& json, Story& story) {
  json.field("name", story.name);
  json.field("file", story.file);
  json.field("title", story.title);
  json.field("symptom", story.symptom);
  json.field("cause", story.cause);
  json.field("fix", story.fix);
  json.field("hypothesis", story.hypothesis);
  json.field("notes", story.notes);
}

void map_json(Json& json, ScenarioConfig& config) {
  json.field("action", config.action);
  json.field("scenarios", config.scenarios);
  json.field("variant", config.variant);
  json.field("for", config.target);
  json.field("repeat", config.repeat);
  json.field("device", config.device);
}

void map_json(Json& json, Prediction& prediction) {
  json.field("id", prediction.id);
  json.field("step", prediction.step);
  json.field("other_step", prediction.other_step);
  json.field("message", prediction.message);
  json.field("fix", prediction.fix);
}

void map_json(Json& json, TimerReading& timer) {
  json.field("name", timer.name);
  json.field("events", timer.events);
  json.field("median_us", timer.median_us);
}

void map_json(Json& json, ScenarioRow& row) {
  json.field("id", row.id);
  json.field("scenario", row.scenario);
  json.field("variant", row.variant);
  json.field("role", row.role);
  json.field("summary", row.summary);
  json.field("setup", row.setup);
  json.field("calls", row.calls);
  json.field("expected", row.expected);
  json.field("lucky", row.lucky);
  json.field("predicted", row.predicted);
  json.field("predictions", row.predictions);
  json.field("predicted_on_jetson", row.predicted_on_jetson);
  json.field("outcome", row.outcome);
  json.field("repeats", row.repeats);
  json.field("repeats_with_symptom", row.repeats_with_symptom);
  json.field("evidence", row.evidence);
  json.field("timers", row.timers);
  json.field("as_expected", row.as_expected);
}

}  // namespace jx
