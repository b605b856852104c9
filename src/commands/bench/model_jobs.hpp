#pragma once

#include "commands/bench/jobs.hpp"
#include "commands/bench/tensorrt_engine.hpp"

namespace jx {

// A worker's two jobs with --model. That worker is a Python, since TensorRT's bindings are there.

/// Fits the shapes and the payloads to `config.engine`'s tensors. Throws InputError where the
/// user's flags do not suit them.
void fit_to_engine(const ModelRequest& model, BenchConfig& config);

/// Loads the engine and runs it plainly, to settle all of the configuration that depends on it.
Preparation prepare_model(const BenchRequest& request, const OpenGpu& open_gpu,
                          const Adapter& adapter, const ActivityListener& tell);

RunResult run_model_once(const BenchRequest& request, const OpenGpu& open_gpu,
                         const Adapter& adapter, const ActivityListener& tell);

}  // namespace jx
