#include "output/report/doctor_report.hpp"

namespace jx {

void map_json(Json& json, DoctorConfig& config) {
  json.field("root", config.root);
  json.field("device", config.device);
}

void map_json(Json& json, Ability& ability) {
  json.field("id", ability.id);
  json.field("status", ability.status);
  json.field("reason", ability.reason);
}

void map_json(Json& json, DoctorReport& report) {
  map_json(json, static_cast<Report<DoctorConfig, Ability>&>(report));
  json.field("state", report.state);
}

}  // namespace jx
