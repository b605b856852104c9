#pragma once

#include "base/names.hpp"
#include "core/workload/shape.hpp"

namespace jx {

/// What crosses from the GPU to the CPU. The CPU makes the same mask of each.
enum class Payload { Uint8, Int64, Coarse, Upsampled, Rle };

template <>
struct EnumNames<Payload> {
  static constexpr const char* kWhat = "payload";
  static std::vector<std::string> names() {
    return {"mask", "int64", "logits", "upsampled", "rle"};
  }
};

/// Whether upsampling and argmax are one kernel, or two with the upsampled logits between them.
enum class Postprocess { Fused, Separate };

template <>
struct EnumNames<Postprocess> {
  static constexpr const char* kWhat = "way to post-process";
  static std::vector<std::string> names() { return {"fused", "separate"}; }
};

/// Only an argmax on the GPU can be fused with the upsampling.
inline bool argmax_on_gpu(Payload payload) {
  return payload != Payload::Coarse && payload != Payload::Upsampled;
}

}  // namespace jx
