#pragma once

#include <vector>

#include "core/model/finding.hpp"

namespace jx {

constexpr const char* kProgramFailed = "program-failed";

/// The finding that says how a traced or checked program failed; null if it did not.
inline const Finding* failure_in(const std::vector<Finding>& findings) {
  for (const Finding& finding : findings) {
    if (finding.id == kProgramFailed) return &finding;
  }
  return nullptr;
}

}  // namespace jx
