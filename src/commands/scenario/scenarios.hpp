#pragma once

#include "commands/scenario/performance.hpp"

namespace jx {

struct ScenarioRequest {
  ScenarioConfig config;  ///< The list of scenarios is filled in from the scripts.
  std::vector<Script> scripts;
  std::string frames_folder;  ///< Empty for no pictures.
};

/// For `run`, each function does its job in a new process, and throws what ask_worker throws.
struct ScenarioWorkers {
  std::function<GpuDescription(int device)> describe;
  std::function<VariantResult(const PerformRequest&, const std::string& id, double scripted_us)>
      perform;
};

struct ScenarioOutcome {
  ScenarioReport report;
  Exit exit = Exit::Ok;
};

/// Does the request's action to each variant. A variant's crash or hang does not stop the rest.
ScenarioOutcome do_scenarios(const ScenarioRequest& request, const ScenarioWorkers& workers,
                             const Board& board);

}  // namespace jx
