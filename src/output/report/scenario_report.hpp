#pragma once

#include "core/model/target.hpp"
#include "output/report/envelope.hpp"
#include "output/report/input_file.hpp"

namespace jx {

// docs/report.schema.json says what each key means.

enum class ScenarioAction { List, Show, Explain, Run };

template <>
struct EnumNames<ScenarioAction> {
  static constexpr const char* kWhat = "action";
  static std::vector<std::string> names() { return {"list", "show", "explain", "run"}; }
};

enum class Role { Broken, Fix, NearFix, Control };

template <>
struct EnumNames<Role> {
  static constexpr const char* kWhat = "role";
  static std::vector<std::string> names() { return {"broken", "fix", "near-fix", "control"}; }
};

enum class Outcome { Reproduced, Clean, NotOnThisDevice, NotReproduced, Unsupported, Failed };

template <>
struct EnumNames<Outcome> {
  static constexpr const char* kWhat = "outcome";
  static std::vector<std::string> names() {
    return {"reproduced", "clean", "not-on-this-device", "not-reproduced", "unsupported", "failed"};
  }
};

/// What a script says of itself.
struct Story {
  std::string name;
  std::optional<InputFile> file;  ///< None for a built-in script.
  std::string title;
  std::string symptom;
  std::string cause;
  std::string fix;
  bool hypothesis = false;  ///< The real case never found its cause.
  std::vector<std::string> notes;
};

struct ScenarioConfig {
  static constexpr const char* kKind = "scenario";

  ScenarioAction action = ScenarioAction::List;
  std::vector<Story> scenarios;
  std::optional<std::string> variant;
  std::optional<Target> target;  ///< Whose rules made the predictions.
  int repeat = 1;
  int device = 0;
};

/// One pair of steps that a rule objects to.
struct Prediction {
  std::string id;
  int step = 0;
  std::optional<int> other_step;
  std::string message;
  std::string fix;
};

struct TimerReading {
  std::string name;
  bool events = false;  ///< If false, the timer is the CPU's.
  double median_us = 0;
};

struct ScenarioRow {
  std::string id;
  std::string scenario;
  std::string variant;
  Role role = Role::Broken;
  std::string summary;
  std::vector<std::string> setup;
  std::vector<std::string> calls;

  // The rules fill in the next fields.
  std::vector<std::string> expected;
  bool lucky = false;
  std::vector<std::string> predicted;
  std::vector<Prediction> predictions;
  std::vector<std::string> predicted_on_jetson;  ///< An Orin's findings, if they differ.

  // A run measures the remaining fields.
  std::optional<Outcome> outcome;
  int repeats = 0;
  int repeats_with_symptom = 0;
  std::vector<std::string> evidence;
  std::vector<TimerReading> timers;

  std::optional<bool> as_expected;
};

using ScenarioReport = Report<ScenarioConfig, ScenarioRow>;

void map_json(Json& json, Story& story);
void map_json(Json& json, ScenarioConfig& config);
void map_json(Json& json, Prediction& prediction);
void map_json(Json& json, TimerReading& timer);
void map_json(Json& json, ScenarioRow& row);

}  // namespace jx
