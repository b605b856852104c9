#include "commands/bench/request.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/os/memory.hpp"
#include "core/workload/image_file.hpp"
#include "core/workload/mask_maker.hpp"
#include "core/workload/npy.hpp"
#include "core/workload/ring.hpp"
#include "core/workload/scene.hpp"

namespace jx {
namespace {

constexpr std::uint64_t kLargestInputBytes = 2 * kGiB;

template <class Content, class Decode>
Loaded<Content> load(const char* flag, const std::string& path,
                     const std::optional<InputFile>& expected, Decode decode) {
  return naming(strf("{} '{}'", flag, path), [&] {
    if (path == "-" || (path_exists(path) && !is_regular_file(path))) {
      throw InputError("it must be a regular file, because every run reads it again");
    }
    // Decoding float16 takes twice the file's size, beside the file itself.
    const std::uint64_t room = available_host_bytes().value_or(3 * kLargestInputBytes) / 3;
    const std::string bytes = read_input(path, std::min(kLargestInputBytes, room));
    const InputFile file = describe_input(path, bytes);
    if (expected && expected->checksum != file.checksum) {
      throw InputError("its content is not what the benchmark was set up with");
    }
    return Loaded<Content>{decode(bytes), file};
  });
}

/// The need is that of one frame in flight.
MemoryNeed route_need(const Route& route, const Shape& shape) {
  const std::uint64_t payload = buffer_bytes(route.payload, shape);
  const std::uint64_t pixels = shape.frame.area();
  MemoryNeed need{payload + (route.payload == Payload::Uint8 ? 0 : pixels), payload};
  if (is_coded(route.payload)) need.device_bytes += payload;
  if (shape.has_mask() && !shape.form.is_float_planes()) {
    const std::uint64_t planes = shape.form.kind == OutputKind::ClassMap ? 0 : shape.logit_count();
    need = {need.host_bytes + planes * sizeof(float), need.device_bytes + planes * sizeof(float)};
  }
  if (route.postprocess == Postprocess::Separate) {
    need.device_bytes += payload_capacity(Payload::Upsampled, shape);
  }
  return need;
}

std::vector<FrameInput> inputs_of(const BenchConfig& config) {
  std::vector<FrameInput> inputs;
  if (config.engine) {
    for (const Tensor& tensor : config.engine->inputs) inputs.push_back({tensor});
  } else if (config.can_bind()) {
    for (const LoopCopies& copies : config.uploads) {
      inputs.insert(inputs.end(), static_cast<std::size_t>(copies.count),
                    {{copies.line, "uint8", {}, copies.bytes}, copies.is_pageable});
    }
  }
  return inputs;
}

/// Each input and output on the host and on the GPU, for every slot and once more in each place.
std::uint64_t tensor_bytes(const BenchConfig& config) {
  std::uint64_t bytes = buffer_bytes(Payload::Coarse, config.shape);
  for (const FrameInput& input : inputs_of(config)) bytes += input.tensor.bytes;
  return (kMaxRingSlots + 1) * bytes;
}

}  // namespace

void map_json(Json& json, BenchRequest& request) {
  json.field("config", request.config);
  json.bytes_field("image_path", request.image_path);
  json.bytes_field("logits_path", request.logits_path);
  json.bytes_field("udp_destination", request.udp_destination);
  json.bytes_field("mask_path", request.mask_path);
  json.field("run_index", request.run_index);
  json.field("left_out", request.left_out);
  json.field("model", request.model);
  json.field("core", request.core);
}

bool BenchRequest::leaves_out(const std::string& id) const {
  return std::find(left_out.begin(), left_out.end(), id) != left_out.end();
}

std::vector<Route> remaining_routes(const BenchRequest& request) {
  std::vector<Route> routes;
  for (const Route& route : routes_of(request.config)) {
    if (!request.leaves_out(route.id())) routes.push_back(route);
  }
  return routes;
}

Loaded<Image> load_image(const std::string& path, const std::optional<InputFile>& expected) {
  return load<Image>("--image", path, expected, decode_image);
}

Loaded<Logits> load_logits(const std::string& path, const std::optional<InputFile>& expected,
                           std::optional<int> classes, const std::optional<Signed>& threshold) {
  std::optional<float> level;
  if (threshold) level = static_cast<float>(threshold->value);
  return load<Logits>("--logits", path, expected,
                      [&](std::string_view bytes) { return decode_npy(bytes, classes, level); });
}

Workload load_workload(const BenchRequest& request) {
  const BenchConfig& config = request.config;
  Workload workload{config.shape, {}, std::nullopt, config.inference_us == 0 && !config.can_bind()};
  workload.has_tensors = config.can_bind();
  workload.inputs = inputs_of(config);
  if (config.engine) workload.mask_index = config.engine->mask_index();
  if (!config.downloads.empty()) return workload;
  const Size2d size = config.engine ? picture_size(config.engine->inputs).value_or(Size2d{8, 8})
                                    : config.shape.frame;
  const int classes = config.engine ? BenchConfig().shape.classes : config.shape.classes;
  workload.image = config.image ? load_image(request.image_path, config.image).content
                                : street_scene(size, classes);
  if (workload.image.size != size) workload.image = resized(workload.image, size);
  if (config.logits) {
    workload.logits =
        load_logits(request.logits_path, config.logits, config.shape.classes, config.threshold)
            .content;
  }
  return workload;
}

MemoryNeed memory_need(const BenchConfig& config) {
  const std::uint64_t pixels = config.shape.frame.area();
  const std::uint64_t logits = config.shape.logit_count() * sizeof(float);
  const std::uint64_t network = network_bytes(config.network ? config.network->size.channels
                                              : config.inference_us > 0 ? kMaxChannels
                                                                        : kChannelStep);
  MemoryNeed need;
  const auto in_flight = static_cast<std::uint64_t>(config.in_flight);
  for (const Route& route : routes_of(config)) {
    const MemoryNeed one_frame = route_need(route, config.shape);
    need = {std::max(need.host_bytes, in_flight * one_frame.host_bytes),
            std::max(need.device_bytes, in_flight * one_frame.device_bytes)};
  }
  const std::uint64_t upload = config.upload_bytes.value_or(0);
  need = {std::max(need.host_bytes, upload), std::max(need.device_bytes, upload)};
  if (config.can_bind()) {
    const bool has_logits =
        config.shape.has_mask() && config.shape.form.kind != OutputKind::ClassMap;
    const std::uint64_t both = tensor_bytes(config) + (has_logits ? logits : 0) +
                               (config.model ? (kMaxRingSlots + 6) * pixels : network);
    return {need.host_bytes + both, need.device_bytes + both};
  }
  // The picture, a pinned picture and a mask for each slot, and a few masks and logits in passing.
  need.host_bytes += pixels * (3 + 4 * kMaxRingSlots + 5) + 3 * logits + network;
  // The picture as bytes and as floats, a mask, the detail branch, and each slot's logits.
  need.device_bytes += pixels * (3 + 12 + 1) + config.shape.grid.area() * 12 +
                       (kMaxRingSlots + 1) * logits + network;
  return need;
}

void require_memory_for(const BenchConfig& config, std::uint64_t bytes,
                        std::optional<std::uint64_t> available, const char* kind) {
  std::string flags = strf("--size {} with --classes {} at --stride {}",
                           format_size2d(config.shape.frame), config.shape.classes, config.stride);
  if (config.can_bind()) flags = config.model ? strf("--model '{}'", *config.model) : "--like";
  if (config.upload_bytes) flags += ", an upload of " + format_bytes(*config.upload_bytes);
  for (const Payload payload : config.payloads) {
    if (payload == Payload::Int64 || payload == Payload::Upsampled) {
      flags += ", --payload " + name_of(payload);
    }
  }
  if (config.postprocess.back() == Postprocess::Separate) flags += ", --postprocess separate";
  if (config.in_flight > 1) flags += strf(", --in-flight {}", config.in_flight);
  naming(flags, [&] { require_memory(bytes, available, kind); });
}

}  // namespace jx
