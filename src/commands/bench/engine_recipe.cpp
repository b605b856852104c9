#include "commands/bench/engine_recipe.hpp"

#include <array>

#include "base/format.hpp"
#include "base/text.hpp"
#include "core/workload/buffer_layout.hpp"

namespace jx {
namespace {

std::string string_literal(const std::string& text) {
  return to_json(text).dump_line();
}

std::string element_name(Element element) {
  const std::array<const char*, 8> names = {"Float32", "Float16", "BFloat16", "Int8",
                                            "Uint8",   "Int32",   "Int64",    "Bool"};
  return strf("jx::Element::{}", names.at(static_cast<std::size_t>(element)));
}

std::string set_shape_call(const EngineConfig& engine, const Tensor& input) {
  const std::string dimensions = strf("nvinfer1::Dims{{{}, {{{}}}}}", input.shape.size(),
                                      join(split(format_dimensions(input.shape), 'x'), ", "));
  if (engine.call == "enqueueV3") {
    return strf("context->setInputShape({}, {});", string_literal(input.name), dimensions);
  }
  const auto place = std::find(engine.order.begin(), engine.order.end(), input.name);
  return strf("context->setBindingDimensions({}, {});", place - engine.order.begin(), dimensions);
}

}  // namespace

std::vector<std::string> EngineRecipe::set_up(bool allocates_outputs) const {
  const Shape& shape = config_.shape;
  const std::vector<Piece> outputs =
      unprocessed_pieces(shape.has_mask() ? Payload::Coarse : Payload::Outputs, shape);
  std::vector<std::string> lines = {strf("void* out[{}];", outputs.size())};
  for (const Piece& piece : outputs) {
    if (allocates_outputs)
      lines.push_back(strf("cudaMalloc(&out[{}], {});", piece.output, piece.bytes));
  }
  if (!config_.engine) return lines;
  const EngineConfig& engine = *config_.engine;
  lines.insert(lines.begin(), {"auto* runtime = nvinfer1::createInferRuntime(logger);",
                               "auto* engine = runtime->deserializeCudaEngine(plan, plan_bytes);",
                               "auto* context = engine->createExecutionContext();"});
  lines.push_back(strf("void *in[{0}], *staged[{0}];", engine.inputs.size()));
  for (std::size_t i = 0; i < engine.inputs.size(); ++i) {
    const Tensor& input = engine.inputs[i];
    lines.push_back(strf("cudaMalloc(&in[{}], {});", i, input.bytes));
    lines.push_back(strf("cudaHostAlloc(&staged[{}], {}, cudaHostAllocDefault);", i, input.bytes));
    if (engine.call != "enqueue" && !input.shape.empty()) {
      lines.push_back(set_shape_call(engine, input));
    }
  }
  return lines;
}

std::string EngineRecipe::address_of(const std::string& tensor) const {
  const EngineConfig& engine = *config_.engine;
  for (std::size_t i = 0; i < engine.inputs.size(); ++i) {
    if (engine.inputs[i].name == tensor) return strf("in[{}]", i);
  }
  if (tensor == engine.mask_output) return "out[0]";
  std::size_t place = engine.mask_output ? 1 : 0;
  for (const Tensor& output : engine.outputs) {
    if (output.name == tensor) break;
    if (output.name != engine.mask_output) ++place;
  }
  return strf("out[{}]", place);
}

std::vector<std::string> EngineRecipe::infer() const {
  if (!config_.engine) return {"infer(out, stream);  // your upload and network, in this stream"};
  const EngineConfig& engine = *config_.engine;
  std::vector<std::string> lines = {
      "// Fill staged[] only once its last frame has been waited for."};
  for (std::size_t i = 0; i < engine.inputs.size(); ++i) {
    lines.push_back(
        strf("cudaMemcpyAsync(in[{0}], staged[{0}], {1}, cudaMemcpyHostToDevice, stream);", i,
             engine.inputs[i].bytes));
  }
  if (engine.call == "enqueueV3") {
    for (const std::string& name : engine.order) {
      lines.push_back(
          strf("context->setTensorAddress({}, {});", string_literal(name), address_of(name)));
    }
    lines.emplace_back("context->enqueueV3(stream);");
    return lines;
  }
  std::vector<std::string> addresses;
  addresses.reserve(engine.order.size());
  for (const std::string& name : engine.order) addresses.push_back(address_of(name));
  lines.push_back(strf("void* bindings[] = {{{}}};", join(addresses, ", ")));
  lines.push_back(strf("context->{}({}bindings, stream, nullptr);", engine.call,
                       engine.call == "enqueue" ? "1, " : ""));
  return lines;
}

std::string EngineRecipe::unpack() const {
  const Shape& shape = config_.shape;
  const std::string grid = strf("{{{}, {}}}", shape.grid.width, shape.grid.height);
  if (shape.form.kind == OutputKind::OneChannel) {
    return strf("jx::launch_unpack_one_channel(out[0], {}, {:g}, {}, logits, stream);",
                element_name(shape.form.element), shape.form.threshold, grid);
  }
  return strf("jx::launch_unpack_planes(out[0], {}, {}, {}, {}, logits, stream);",
              element_name(shape.form.element), shape.form.channels_last, grid, shape.classes);
}

std::string EngineRecipe::narrow(const std::string& labels) const {
  const Shape& shape = config_.shape;
  return strf("jx::launch_narrow_class_map(out[0], {}, {{{}, {}}}, {}, stream);",
              element_name(shape.form.element), shape.frame.width, shape.frame.height, labels);
}

}  // namespace jx
