#pragma once

#include "commands/scenario/script.hpp"

namespace jx {

/// The declarations, as the CUDA calls that they stand for.
std::vector<std::string> list_setup(const Variant& variant);

/// The steps, as numbered CUDA calls.
std::vector<std::string> list_calls(const Variant& variant);

/// "step 4 (read frames[i])"
std::string step_phrase(const Step& step, const Variant& variant);

/// Spells the stream as an argument of a CUDA call.
std::string stream_argument(std::size_t stream, const Variant& variant);

}  // namespace jx
