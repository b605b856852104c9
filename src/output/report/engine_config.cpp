#include "output/report/engine_config.hpp"

namespace jx {

std::optional<std::size_t> EngineConfig::mask_index() const {
  for (std::size_t i = 0; i < outputs.size(); ++i) {
    if (outputs[i].name == mask_output) return i;
  }
  return std::nullopt;
}

void map_json(Json& json, Tensor& tensor) {
  json.field("name", tensor.name);
  json.field("type", tensor.type);
  json.field("shape", tensor.shape);
  json.field("bytes", tensor.bytes, 0, static_cast<double>(kLargestTensorBytes));
  json.field("linear", tensor.is_linear);
}

void map_json(Json& json, EngineConfig& engine) {
  json.field("path", engine.path);
  json.field("sha256", engine.sha256);
  json.field("tensorrt", engine.tensorrt);
  json.field("python", engine.python);
  json.field("plugins", engine.plugins);
  json.field("call", engine.call);
  json.field("order", engine.order);
  json.field("inputs", engine.inputs);
  json.field("outputs", engine.outputs);
  json.field("mask_output", engine.mask_output);
  json.field("mask_kind", engine.mask_kind);
  json.field("channels_last", engine.channels_last);
}

void map_json(Json& json, LoopCopies& copies) {
  json.field("line", copies.line);
  json.field("bytes", copies.bytes, 1, static_cast<double>(kLargestTensorBytes));
  json.field("count", copies.count, 1, kMostCopiesOfLine);
  json.field("pageable", copies.is_pageable);
}

}  // namespace jx
