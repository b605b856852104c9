// The library that a Python with TensorRT loads, to become one of `bench --model`'s workers.

#include "commands/bench/model_jobs.hpp"
#include "gpu/open_gpu.hpp"

/// Returns the worker's exit code.
extern "C" int jetson_xfer_serve_model(const char* job, decltype(jx::Adapter::ask) ask,
                                       decltype(jx::Adapter::enqueue) enqueue) {
  using namespace jx;
  const Adapter adapter{ask, enqueue};
  return static_cast<int>(serve_parent([&](const std::string& text, const ActivityListener& tell) {
    const auto request = Json::parse(text).as<BenchRequest>();
    const Json result = job == std::string(kPrepareJob)
                            ? to_json(prepare_model(request, open_gpu, adapter, tell))
                            : to_json(run_model_once(request, open_gpu, adapter, tell));
    return result.dump_line();
  }));
}
