#pragma once

#include "base/names.hpp"

namespace jx {

enum class HazardKind {
#define JX_HAZARD(symbol, ...) symbol,
#define JX_FINDING(...)
#include "core/model/finding_table.inc"
};

template <>
struct EnumNames<HazardKind> {
  static constexpr const char* kWhat = "hazard";
  static std::vector<std::string> names() {
    return {
#define JX_HAZARD(symbol, id, ...) id,
#define JX_FINDING(...)
#include "core/model/finding_table.inc"
    };
  }
};

}  // namespace jx
