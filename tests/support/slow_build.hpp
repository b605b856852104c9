#pragma once

#include <cstdlib>

namespace jx {

/// Whether this runs under an emulator or the sanitizers, five to ten times as slowly.
inline bool is_slow_build() {
  return std::getenv("JX_EMULATOR") != nullptr || std::getenv("JX_SANITIZED") != nullptr;
}

}  // namespace jx
