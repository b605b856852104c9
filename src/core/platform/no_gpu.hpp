#pragma once

#include <string>

#include "base/error.hpp"
#include "core/platform/board.hpp"

namespace jx {

enum class NoGpu { BuiltWithoutCuda, NoDriver, OldDriver, NoDevice, Unusable };

/// The error that names why no GPU can be used, with the remedy for this kind of machine.
/// `detail` is what CUDA said, if anything.
Error no_gpu_error(NoGpu cause, const std::string& detail, const Board& board);

}  // namespace jx
