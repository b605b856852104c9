#pragma once

#include "cli/command.hpp"
#include "commands/bench/request.hpp"
#include "commands/bench/tensorrt_python.hpp"

namespace jx {

std::vector<Option> bench_options();

struct BenchOrder {
  BenchRequest request;
  std::optional<TensorRtPython> python;  ///< With a model, each worker is this Python.
};

/// Checks every option and input file without a GPU. Throws InputError.
BenchOrder read_bench_order(const Arguments& arguments);

}  // namespace jx
