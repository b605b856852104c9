#include "cli/model_options.hpp"

#include <fstream>

#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/os/program.hpp"
#include "base/text.hpp"
#include "core/workload/plan_file.hpp"

namespace jx {
namespace {

PlanFile read_plan(const std::string& path) {
  if (path == "-" || (path_exists(path) && !is_regular_file(path))) {
    throw InputError("it must be a regular file, because every run reads it again");
  }
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  if (!file) throw InputError(last_error());
  const auto bytes = static_cast<std::uint64_t>(file.tellg());
  std::string head(std::min<std::uint64_t>(bytes, kPlanHeadBytes), '\0');
  file.seekg(0).read(head.data(), static_cast<std::streamsize>(head.size()));
  return read_plan_head(head, bytes, shell_word(path));
}

std::string release_of(const std::string& version) {
  return version.substr(0, version.find('.', version.find('.') + 1));
}

void require_can_load(const PlanFile& plan, const TensorRtPython& python) {
  const bool is_other_release =
      plan.built_with && release_of(*plan.built_with) != release_of(python.version);
  if (plan.is_for_rtx == python.is_for_rtx() && !is_other_release) return;
  throw InputError(strf(
      "it was built by TensorRT{}{}, and {} has TensorRT {}. Build it again with that, or name "
      "another Python with --python",
      plan.built_with ? " " + *plan.built_with : "", plan.is_for_rtx ? " for RTX" : "",
      python.interpreter, python.version_phrase()));
}

/// A report may come from anyone, so a plugin, which is code, is never loaded on its word.
void repeat_engine(const Arguments& arguments, const BenchConfig& config, ModelRequest& model) {
  const EngineConfig& engine = *config.engine;
  if (!engine.plugins.empty() && !arguments.has("--plugin")) {
    throw InputError(
        strf("--like: that benchmark loaded {}. Add --plugin LIB", join_prose(engine.plugins)));
  }
  model.path = expand_home(engine.path);
  if (engine.sha256.empty()) return;  // That benchmark ended before the engine was loaded.
  if (!arguments.has("--shape")) {
    for (const Tensor& input : engine.inputs) model.shapes.push_back({input.name, input.shape});
  }
  if (arguments.has("--output")) return;
  model.output = engine.mask_output.value_or(kNoMask);
  model.payloads_were_given = true;
  if (engine.mask_output && !arguments.has("--shape")) model.size = config.shape.frame;
}

void read_model_flags(const Arguments& arguments, ModelRequest& model) {
  for (const char* flag : {"--logits", "--inference", "--classes", "--stride"}) {
    if (arguments.has(flag))
      throw InputError(strf("{} is for the stand-in, not for a model", flag));
  }
  for (const std::string& text : arguments.all("--shape")) {
    const auto more = naming("--shape", [&] { return parse_input_shapes(text); });
    model.shapes.insert(model.shapes.end(), more.begin(), more.end());
  }
  for (const std::string& path : arguments.all("--plugin")) {
    // A bare name is the loader's to find, unless such a file is here.
    const bool is_bare = path.find('/') == std::string::npos;
    if (!is_bare && !is_regular_file(path)) {
      throw InputError(strf("--plugin '{}': there is no such file", path));
    }
    model.plugins.push_back({is_bare && is_regular_file(path) ? "./" + path : path});
  }
  if (arguments.has("--output")) model.output = arguments.text("--output");
  arguments.read("--size", model.size,
                 [](const std::string& text) { return parse_size2d(text, kLongestSide); });
  model.payloads_were_given = model.payloads_were_given || arguments.has("--payload");
}

}  // namespace

Option python_option() {
  return {"--python", "PROGRAM", "The Python to try first for TensorRT's bindings"};
}

std::vector<Option> model_options() {
  return {
      {"--model", "FILE", "Your TensorRT engine, in place of the stand-in network"},
      {"--shape", "NAME:1x3xHxW", "The shape of one of its dynamic inputs"},
      {"--output", "NAME", "Its output to make the mask of, or none (default: by their shapes)"},
      {"--plugin", "LIB", "A library of TensorRT plugins that it needs"},
      python_option(),
  };
}

std::optional<TensorRtPython> read_model(const Arguments& arguments, BenchRequest& request) {
  BenchConfig& config = request.config;
  ModelRequest& model = request.model;
  if (arguments.has("--model")) {
    model.path = *arguments.text("--model");
    config.engine = EngineConfig{};
  } else if (config.engine) {
    repeat_engine(arguments, config, model);
  } else {
    for (const Option& option : model_options()) {
      if (arguments.has(option.name)) throw InputError(option.name + " goes with --model");
    }
    config.model.reset();
    return std::nullopt;
  }
  read_model_flags(arguments, model);
  const std::string subject =
      strf(arguments.has("--model") ? "--model '{}'" : "--like: the report used --model '{}'",
           model.path);
  const PlanFile plan = naming(subject, [&] { return read_plan(model.path); });
  TensorRtPython python = find_tensorrt(arguments.text("--python"), plan.is_for_rtx);
  naming(subject, [&] { require_can_load(plan, python); });

  model.offset = plan.offset;
  config.model = file_name(model.path);
  config.inference_us = 0;
  config.network.reset();
  config.logits.reset();
  config.downloads.clear();
  EngineConfig& engine = *config.engine;
  engine.path = anonymous_path(model.path);
  engine.tensorrt = python.version_phrase();
  engine.python = starts_with(python.interpreter, "/usr/") ? python.interpreter
                                                           : anonymous_path(python.interpreter);
  engine.plugins.clear();
  for (const PluginPath& plugin : model.plugins) engine.plugins.push_back(file_name(plugin.path));
  return python;
}

}  // namespace jx
