#pragma once

#include "output/report/engine_config.hpp"

namespace jx {

struct InputShape {
  std::string name;  ///< It is empty where the user named no input.
  Dimensions shape;
};

struct PluginPath {
  std::string path;
};

/// What --output takes for no mask at all.
constexpr const char* kNoMask = "none";

/// What the user said of their engine, before it has been loaded.
struct ModelRequest {
  std::string path;
  std::uint64_t offset = 0;  ///< Where the plan starts in the file.
  std::string cache_path;    ///< A temporary file, for kernels that TensorRT compiles as it loads.
  std::vector<PluginPath> plugins;
  std::vector<InputShape> shapes;
  std::optional<std::string> output;
  std::optional<Size2d> size;
  bool payloads_were_given = false;
};

/// "input:1x3x512x512,other:1x2", as trtexec's --shapes takes. Throws InputError.
std::vector<InputShape> parse_input_shapes(const std::string& text);

void map_json(Json& json, InputShape& input);
void map_json(Json& json, PluginPath& plugin);
void map_json(Json& json, ModelRequest& request);

}  // namespace jx
