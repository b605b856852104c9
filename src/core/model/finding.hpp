#pragma once

#include <optional>
#include <string>

#include "base/json.hpp"

namespace jx {

enum class Severity { Info, Warning, Error };

/// Whether a statement was measured on this machine or predicted by a rule.
enum class Basis { Measured, Rule };

template <>
struct EnumNames<Severity> {
  static constexpr const char* kWhat = "severity";
  static std::vector<std::string> names() { return {"info", "warning", "error"}; }
};

template <>
struct EnumNames<Basis> {
  static constexpr const char* kWhat = "basis";
  static std::vector<std::string> names() { return {"measured", "rule"}; }
};

struct Finding {
  std::string id;
  Severity severity = Severity::Info;
  Basis basis = Basis::Measured;
  std::string message;
  std::string advice;
  std::optional<std::string> file = std::nullopt;
  std::optional<int> line = std::nullopt;
  std::optional<double> at_stake_us = std::nullopt;
};

void map_json(Json& json, Finding& finding);

}  // namespace jx
