#pragma once

#include <optional>
#include <string>

namespace jx {

/// The tiny program that `doctor` tries `trace` and `check` on. It has one blocking copy behind a
/// kernel, and one race on purpose. Blocks for a tenth of a second.
void run_specimen(int device);

/// "12.6", or nothing in a build without CUDA.
std::optional<std::string> built_cuda_runtime();

}  // namespace jx
