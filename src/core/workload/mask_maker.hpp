#pragma once

#include <optional>

#include "core/workload/cpu_postprocess.hpp"
#include "core/workload/payload.hpp"

namespace jx {

/// What a buffer for the payload must hold.
std::uint64_t payload_capacity(Payload payload, const Shape& shape);

/// The CPU's side of a payload.
class MaskMaker {
 public:
  MaskMaker(Payload payload, const Shape& shape);

  /// Reads the payload once. The mask is valid as long as that is, and until the next call.
  const std::uint8_t* make(const void* payload);

  /// How much of the buffer this payload fills.
  std::size_t bytes_of(const void* payload) const;

 private:
  Payload payload_;
  Shape shape_;
  Mask mask_;
  std::optional<CpuPostprocess> postprocess_;
};

}  // namespace jx
