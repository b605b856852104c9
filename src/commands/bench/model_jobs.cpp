#include "commands/bench/model_jobs.hpp"

#include "base/format.hpp"
#include "base/os/cores.hpp"
#include "core/workload/mask_output.hpp"

namespace jx {
namespace {

std::optional<MaskOutput> chosen_output(const ModelRequest& model, const EngineConfig& engine) {
  if (!model.output) return guess_mask_output(engine.inputs, engine.outputs);
  if (*model.output == kNoMask) return std::nullopt;
  return naming("--output",
                [&] { return named_mask_output(engine.inputs, engine.outputs, *model.output); });
}

void fit_to_no_mask(const ModelRequest& model, BenchConfig& config) {
  const bool wants_mask = model.payloads_were_given && config.payloads[0] != Payload::Outputs;
  const char* flag = wants_mask         ? "--payload"
                     : model.size       ? "--size"
                     : config.threshold ? "--threshold"
                     : config.udp       ? "--udp"
                                        : nullptr;
  if (flag != nullptr) {
    throw InputError(
        strf("{} needs a mask, and no output was taken for one. Name one with --output", flag));
  }
  config.payloads = {Payload::Outputs};
  config.postprocess = {Postprocess::Fused};
}

void fit_to_class_map(const ModelRequest& model, BenchConfig& config) {
  if (model.size && *model.size != config.shape.grid) {
    throw InputError(
        strf("--size: a class map keeps its own size, {}", format_size2d(config.shape.grid)));
  }
  config.shape.frame = config.shape.grid;
  config.postprocess = {Postprocess::Fused};
  auto& payloads = config.payloads;
  payloads.erase(std::remove(payloads.begin(), payloads.end(), Payload::Upsampled), payloads.end());
  if (payloads.empty()) throw InputError("--payload upsampled needs logits, and not a class map");
}

/// What the values of the mask's output decide.
void fit_to_values(const std::vector<float>& values, BenchConfig& config) {
  const OutputKind kind = config.shape.form.kind;
  if (kind == OutputKind::OneChannel && !config.threshold) {
    config.threshold = Signed{likely_threshold(values)};
  }
  const float largest = *std::max_element(values.begin(), values.end());
  if (kind == OutputKind::ClassMap && largest >= kMaxClasses) {
    throw InputError(
        strf("the output '{}' holds {:g}, and a mask has {} classes at most. To transfer it as it "
             "is, add --output {}",
             *config.engine->mask_output, largest, kMaxClasses, kNoMask));
  }
}

Workload workload_with(Engine& engine, const BenchRequest& request) {
  Workload workload = load_workload(request);
  workload.engine = &engine;
  return workload;
}

void require_same_file(const EngineConfig& loaded, const BenchRequest& request) {
  const std::string& expected = request.config.engine->sha256;
  if (expected.empty() || expected == loaded.sha256) return;
  throw InputError(strf("--model '{}': its content is not what the benchmark was set up with",
                        request.model.path));
}

}  // namespace

void fit_to_engine(const ModelRequest& model, BenchConfig& config) {
  EngineConfig& engine = config.engine.value();
  Shape& shape = config.shape;
  const std::optional<MaskOutput> taken = chosen_output(model, engine);
  const std::optional<Size2d> picture = picture_size(engine.inputs);
  engine.mask_output.reset();
  engine.mask_kind = taken ? taken->form.kind : OutputKind::None;
  engine.channels_last = taken && taken->form.channels_last;
  if (!taken) {
    shape.frame = shape.grid = picture.value_or(Size2d{1, 1});
    fit_to_no_mask(model, config);
  } else {
    engine.mask_output = engine.outputs[taken->index].name;
    shape = {model.size.value_or(picture.value_or(taken->grid)), taken->grid, taken->classes};
    if (!model.payloads_were_given) config.payloads = {Payload::Uint8, Payload::Coarse};
    if (engine.mask_kind == OutputKind::ClassMap) fit_to_class_map(model, config);
    if (config.threshold && engine.mask_kind != OutputKind::OneChannel) {
      throw InputError(strf("--threshold is for one channel of real numbers, and not for {}",
                            describe(engine.outputs[taken->index])));
    }
  }
  config.stride = std::clamp(shape.frame.width / shape.grid.width, 1, kMaxStride);
  shape_outputs(config);
}

Preparation prepare_model(const BenchRequest& request, const OpenGpu& open_gpu,
                          const Adapter& adapter, const ActivityListener& tell) {
  BenchRequest fitted = request;
  BenchConfig& config = fitted.config;
  tell("opening the GPU");
  const std::unique_ptr<Gpu> gpu = open_gpu(config.device, config.wait);
  tell("loading the engine");
  TensorRtEngine engine(adapter, request.model);
  engine.describe(config.engine.value());
  require_same_file(*config.engine, request);
  fit_to_engine(request.model, config);
  if (!request.mask_path.empty() && !config.shape.has_mask()) {
    throw InputError("--save-mask: no output was taken for a mask. Name one with --output");
  }
  Preparation preparation{gpu->describe(), std::nullopt, current_core()};
  require_gpu_memory(config, *gpu, preparation.gpu.traits);

  tell("running the engine");
  const Workload workload = workload_with(engine, fitted);
  const std::unique_ptr<Pipeline> pipeline = gpu->make_pipeline(workload);
  const std::vector<float> values = pipeline->first_mask_values();
  if (config.shape.has_mask()) fit_to_values(values, config);
  if (const auto cause = config.graph ? pipeline->why_not_captured() : std::nullopt) {
    throw InputError(strf(
        "--graph: this engine cannot be captured, as happens with loops, conditions, sizes that "
        "depend on the data, and plugins that wait or allocate. The cause: {}",
        *cause));
  }
  preparation.config = config;
  preparation.warnings = engine.warnings();
  return preparation;
}

RunResult run_model_once(const BenchRequest& request, const OpenGpu& open_gpu,
                         const Adapter& adapter, const ActivityListener& tell) {
  tell("opening the GPU");
  const std::unique_ptr<Gpu> gpu = open_gpu(request.config.device, request.config.wait);
  tell("loading the engine");
  TensorRtEngine engine(adapter, request.model);
  EngineConfig loaded;
  engine.describe(loaded);
  require_same_file(loaded, request);
  return measure_workload(request, *gpu, workload_with(engine, request), tell);
}

}  // namespace jx
