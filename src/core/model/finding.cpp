#include "core/model/finding.hpp"

namespace jx {

void map_json(Json& json, Finding& finding) {
  json.field("id", finding.id);
  json.field("severity", finding.severity);
  json.field("basis", finding.basis);
  json.field("message", finding.message);
  json.field("advice", finding.advice);
  json.field("file", finding.file);
  json.field("line", finding.line);
  json.field("at_stake_us", finding.at_stake_us);
}

}  // namespace jx
