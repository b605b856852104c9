#include "output/report/bench_config.hpp"

#include "base/format.hpp"

namespace jx {

void shape_outputs(BenchConfig& config) {
  Shape& shape = config.shape;
  shape = {shape.frame, shape.grid, shape.classes};
  if (config.can_bind()) shape.form.kind = OutputKind::None;
  for (const LoopCopies& copies : config.downloads) {
    shape.other_outputs.insert(shape.other_outputs.end(), static_cast<std::size_t>(copies.count),
                               copies.bytes);
  }
  if (!config.engine) return;
  const EngineConfig& engine = *config.engine;
  for (std::size_t i = 0; i < engine.outputs.size(); ++i) {
    if (i != engine.mask_index()) {
      shape.other_outputs.push_back(engine.outputs[i].bytes);
      continue;
    }
    shape.form = {engine.mask_kind, element_of(engine.outputs[i]).value_or(Element::Uint8),
                  engine.channels_last,
                  static_cast<float>(config.threshold.value_or(Signed{}).value)};
  }
}

void map_json(Json& json, Size2d& size) {
  json.field("width", size.width, 1, kLongestSide);
  json.field("height", size.height, 1, kLongestSide);
}

void map_json(Json& json, CalibratedNetwork& network) {
  json.field("channels", network.size.channels, kChannelStep, kMaxChannels);
  if (network.size.channels % kChannelStep != 0) {
    json.fail(strf("channels must be a multiple of {}", kChannelStep));
  }
  json.field("layers", network.size.layers, 0, kMaxLayers);
  int launches = network.size.layers + kLaunchesBesideLayers;
  json.field_or_default("launches", launches);
  json.field("measured_us", network.measured_us);
}

void map_json(Json& json, BenchConfig& config) {
  json.field("size", config.shape.frame);
  json.field("classes", config.shape.classes, kMinClasses, kMaxClasses);
  json.field("stride", config.stride, 1, kMaxStride);
  json.field("logits_size", config.shape.grid);
  json.field("image", config.image);
  json.field("logits", config.logits);
  json.field("inference_us", config.inference_us, 0, kMaxInferenceUs);
  json.field("network", config.network);
  json.field("strategies", config.strategies);
  json.field_or_default("payloads", config.payloads);
  json.field_or_default("postprocess", config.postprocess);
  if (config.payloads.empty()) json.fail("payloads is empty");
  if (config.postprocess.empty()) json.fail("postprocess is empty");
  if (!json.reading() || json.has("in_flight")) {
    json.field("in_flight", config.in_flight, 1, kMaxInFlight);
  }
  json.field_or_default("graph", config.graph);
  json.field("runs", config.runs, 1, kMaxRuns);
  json.field("run_us", config.run_us, kMinRunUs, kMaxRunUs);
  json.field("fps", config.fps);
  if (json.reading() && config.fps) json.field("fps", *config.fps, kMinFps, kMaxFps);
  json.field("wait", config.wait);
  json.field("device", config.device, 0, kMaxDevice);
  json.field("udp", config.udp);
  json.field("threshold", config.threshold);
  json.field("model", config.model);
  json.field("engine", config.engine);
  json.field_or_default("uploads", config.uploads);
  json.field_or_default("downloads", config.downloads);
  json.field("upload_bytes", config.upload_bytes);
  if (json.reading()) shape_outputs(config);
}

}  // namespace jx
