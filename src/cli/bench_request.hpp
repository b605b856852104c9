#pragma once

#include "cli/command.hpp"
#include "commands/bench/request.hpp"

namespace jx {

std::vector<Option> bench_options();

/// Checks every option and input file without a GPU. Throws InputError.
BenchRequest read_bench_request(const Arguments& arguments);

}  // namespace jx
