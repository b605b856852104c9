#pragma once

#include "base/os/worker.hpp"
#include "commands/scenario/script_device.hpp"
#include "commands/scenario/symptoms.hpp"

namespace jx {

constexpr const char* kPerformJob = "scenario-perform";

/// A worker's activity starts with this prefix during a step, but not during the set-up.
constexpr const char* kInStep = "performing ";

struct PerformRequest {
  std::string script;
  std::string variant;
  int repeat = 1;
  int device = 0;
  std::string picture_stem;
};

/// Something that went wrong, as it was measured. No rule has a part in it.
struct Sighting {
  Symptom symptom = Symptom::WrongData;
  std::optional<std::string> finding;  ///< Only a wait has a finding, which names its kind.
  std::string evidence;
};

struct VariantResult {
  int repeats = 0;
  int repeats_with_symptom = 0;
  std::vector<Sighting> sightings;  ///< The first of each kind.
  std::vector<TimerReading> timers;
  std::vector<std::string> notes;
};

void map_json(Json& json, PerformRequest& request);
void map_json(Json& json, Sighting& sighting);
void map_json(Json& json, VariantResult& result);

/// Performs a variant's steps in the order written, each on its thread and in its process. A repeat
/// that leaves the GPU faulted is the last. Throws an Error if the set-up fails.
VariantResult perform_variant(const PerformRequest& request, const OpenScriptDevice& open,
                              const ActivityListener& tell);

}  // namespace jx
