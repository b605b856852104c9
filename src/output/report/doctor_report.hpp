#pragma once

#include "core/platform/machine_state.hpp"
#include "output/report/envelope.hpp"

namespace jx {

// docs/report.schema.json says what each key means.

struct DoctorConfig {
  static constexpr const char* kKind = "doctor";

  std::optional<std::string> root;  ///< The path gives away no user's name.
  int device = 0;
};

enum class Works { Yes, No, Unknown };

template <>
struct EnumNames<Works> {
  static constexpr const char* kWhat = "status";
  static std::vector<std::string> names() { return {"yes", "no", "unknown"}; }
};

/// Whether one thing can be used here: "gpu", "trace", "check", "tensorrt", kStrategyRow and a
/// name, or a command and a way in, such as "trace/proxy".
struct Capability {
  std::string id;
  Works status = Works::Unknown;
  std::string reason;
};

constexpr const char* kStrategyRow = "strategy/";

struct DoctorReport : Report<DoctorConfig, Capability> {
  MachineState state;
};

void map_json(Json& json, DoctorConfig& config);
void map_json(Json& json, Capability& capability);
void map_json(Json& json, DoctorReport& report);

}  // namespace jx
