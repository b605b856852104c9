#pragma once

#include "base/names.hpp"
#include "core/workload/shape.hpp"

namespace jx {

/// What crosses from the GPU to the CPU. The CPU makes the same mask of each of the first five.
/// Runs is Rle that the CPU reads without decoding. Outputs is for a frame that has no mask.
enum class Payload { Uint8, Int64, Coarse, Upsampled, Rle, Runs, Outputs };

template <>
struct EnumNames<Payload> {
  static constexpr const char* kWhat = "payload";
  static std::vector<std::string> names() {
    return {"mask", "int64", "logits", "upsampled", "rle", "runs", "outputs"};
  }
};

/// Whether upsampling and argmax are one kernel, or two with the upsampled logits between them.
enum class Postprocess { Fused, Separate };

template <>
struct EnumNames<Postprocess> {
  static constexpr const char* kWhat = "way to post-process";
  static std::vector<std::string> names() { return {"fused", "separate"}; }
};

inline bool is_coded(Payload payload) {
  return payload == Payload::Rle || payload == Payload::Runs;
}

/// Whether the network's output crosses as it is, so that the network could write it in place.
inline bool is_unprocessed(Payload payload) {
  return payload == Payload::Coarse || payload == Payload::Outputs;
}

/// Only an argmax on the GPU can be fused with the upsampling.
inline bool argmax_on_gpu(Payload payload) {
  return !is_unprocessed(payload) && payload != Payload::Upsampled;
}

}  // namespace jx
