#include "commands/bench/jobs.hpp"

#include "base/os/cores.hpp"
#include "base/os/files.hpp"
#include "base/os/memory.hpp"
#include "commands/bench/calibrate.hpp"
#include "commands/bench/live_turns.hpp"
#include "commands/bench/run.hpp"
#include "commands/bench/uploads.hpp"
#include "core/workload/datagrams.hpp"
#include "core/workload/image_file.hpp"
#include "core/workload/palette.hpp"

namespace jx {
void require_gpu_memory(const BenchConfig& config, const Gpu& gpu, const DeviceTraits& traits) {
  const MemoryNeed need = memory_need(config);
  if (traits.integrated) {
    // The CPU and the GPU share one memory, and CUDA's own figure leaves out the file cache.
    require_memory_for(config, need.host_bytes + need.device_bytes, available_host_bytes(),
                       "memory");
  } else {
    require_memory_for(config, need.device_bytes, gpu.free_bytes(), "GPU memory");
  }
}

void map_json(Json& json, Preparation& preparation) {
  json.field("gpu", preparation.gpu);
  json.field("network", preparation.network);
  json.field("core", preparation.core);
  json.field("config", preparation.config);
  json.field("warnings", preparation.warnings);
}

Preparation prepare_bench(const BenchRequest& request, const OpenGpu& open_gpu,
                          const ActivityListener& tell) {
  const BenchConfig& config = request.config;
  tell("opening the GPU");
  const std::unique_ptr<Gpu> gpu = open_gpu(config.device, config.wait);
  Preparation preparation{gpu->describe(), config.network, current_core()};
  require_gpu_memory(config, *gpu, preparation.gpu.traits);
  if (config.inference_us == 0 || config.network) return preparation;

  const Workload workload = load_workload(request);
  const std::unique_ptr<Pipeline> pipeline = gpu->make_pipeline(workload);
  preparation.network = calibrate(config.inference_us, [&](NetworkSize size) {
    if (interrupted()) throw Error(Exit::NoVerdict, "interrupted");
    tell("calibrating the stand-in network");
    pipeline->set_network(size);
    return pipeline->time_inference_us();
  });
  return preparation;
}

RunResult run_bench_once(const BenchRequest& request, const OpenGpu& open_gpu,
                         const ActivityListener& tell) {
  tell("opening the GPU");
  const std::unique_ptr<Gpu> gpu = open_gpu(request.config.device, request.config.wait);
  return measure_workload(request, *gpu, load_workload(request), tell);
}

RunResult measure_workload(const BenchRequest& request, Gpu& gpu, const Workload& workload,
                           const ActivityListener& tell) {
  const BenchConfig& config = request.config;
  const std::unique_ptr<Pipeline> pipeline = gpu.make_pipeline(workload);
  pipeline->set_network(config.network ? config.network->size : NetworkSize{});
  tell("checking the kernel against the CPU reference");
  const Verifier verifier(*pipeline, config.shape);
  if (!verifier.frames_differ() && !config.model) {
    throw InputError(
        "these logits tie or are NaN at every pixel, so every frame would give the same mask and a "
        "stale one could not be noticed");
  }
  if (!request.mask_path.empty()) {
    tell("saving the mask");
    write_output(request.mask_path, encode_png(coloured(verifier.mask(0), config.shape.frame)));
  }

  RunHooks hooks;
  hooks.tell = tell;
  std::optional<UdpSocket> socket;
  // Each run numbers its frames from a multiple of this, so that a receiver sees them rise.
  constexpr std::uint32_t kFramesPerRun = 1U << 22U;
  std::uint32_t frame = static_cast<std::uint32_t>(request.run_index) * kFramesPerRun;
  if (config.udp) {
    socket.emplace(request.udp_destination);
    hooks.send = [&](Payload kind, const void* payload, const std::uint8_t* mask) {
      const Size2d size = config.shape.frame;
      if (is_coded(kind)) {
        send_coded_mask(*socket, CodedMask(payload, size.area()), size, frame++);
      } else {
        send_mask(*socket, mask, size, frame++);
      }
    };
  }
  take_live_turns_if_asked(*pipeline, verifier, remaining_routes(request), hooks);
  // The driver's threads have started by now, and so stay free to use the other cores.
  if (request.core) hold_thread_on(*request.core);
  std::vector<RouteSamples> uploads;
  measure_uploads(gpu, request, /*lingering=*/false, hooks, uploads);
  RunResult result =
      measure_run(*pipeline, verifier, config, remaining_routes(request), request.run_index, hooks);
  measure_uploads(gpu, request, /*lingering=*/true, hooks, uploads);
  result.routes.insert(result.routes.end(), uploads.begin(), uploads.end());
  result.complete = !hooks.interrupted();
  return result;
}

}  // namespace jx
