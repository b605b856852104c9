#pragma once

#include "cli/command.hpp"
#include "commands/bench/request.hpp"
#include "commands/bench/tensorrt_python.hpp"

namespace jx {

std::vector<Option> model_options();
Option python_option();

/// Reads --model and the flags that go with it, or takes them from the report that --like named.
/// It looks at the engine's file, and then for TensorRT. Returns nothing where there is no model.
std::optional<TensorRtPython> read_model(const Arguments& arguments, BenchRequest& request);

}  // namespace jx
