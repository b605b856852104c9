#include "output/report/doctor_report.hpp"

namespace jx {

void map_json(Json& json, DoctorConfig& config) {
  json.field("root", config.root);
  json.field("device", config.device);
}

void map_json(Json& json, Capability& capability) {
  json.field("id", capability.id);
  json.field("status", capability.status);
  json.field("reason", capability.reason);
}

void map_json(Json& json, DoctorReport& report) {
  map_json(json, static_cast<Report<DoctorConfig, Capability>&>(report));
  json.field("state", report.state);
}

}  // namespace jx
