#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/json.hpp"
#include "core/model/device_traits.hpp"
#include "core/model/finding.hpp"
#include "core/platform/board.hpp"
#include "core/platform/conditions.hpp"

namespace jx {

constexpr int kFormatVersion = 1;

struct Tool {
  std::string version;
  std::optional<std::string> commit;
};

Tool this_tool();
std::string version_phrase(const Tool& tool);

/// Nothing here may name a host or a user: people post reports on forums.
struct Machine {
  std::optional<std::string> gpu;
  std::optional<bool> integrated;
  std::optional<std::string> cuda_runtime;
  std::optional<std::string> cuda_driver;
  std::optional<DeviceTraits> attributes;
  Board board;
  std::optional<Conditions> conditions = std::nullopt;  ///< Only a timing command has conditions.
};

Machine describe_machine(const std::optional<GpuDescription>& gpu, const Board& board);

/// What every command's report has. `Config::kKind` is the command's name.
template <class Config, class Row>
struct Report {
  Tool tool = this_tool();
  bool complete = false;
  Machine machine;
  Config config;
  std::vector<Finding> findings;
  std::vector<Row> results;
};

/// The kind of report that `document` is. Throws InputError if it is not one that we can read.
std::string report_kind(const Json& document);

void map_json(Json& json, Tool& tool);
void map_json(Json& json, Machine& machine);
void map_format(Json& json, const std::string& kind);

template <class Config, class Row>
void map_json(Json& json, Report<Config, Row>& report) {
  map_format(json, Config::kKind);
  json.field("tool", report.tool);
  json.field("complete", report.complete);
  json.field("machine", report.machine);
  json.field("config", report.config);
  json.field("findings", report.findings);
  json.field("results", report.results);
}

}  // namespace jx
