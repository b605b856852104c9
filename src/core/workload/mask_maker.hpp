#pragma once

#include <optional>

#include "core/workload/buffer_layout.hpp"
#include "core/workload/cpu_postprocess.hpp"

namespace jx {

/// The CPU's side of a payload.
class MaskMaker {
 public:
  MaskMaker(Payload payload, const Shape& shape);

  /// Reads the payload once. The mask is valid as long as that is, and until the next call.
  const std::uint8_t* make(const void* payload);

  /// How much of the buffer this payload fills.
  std::size_t bytes_of(const void* payload) const;

 private:
  void make_of_output(const void* output);

  Payload payload_;
  Shape shape_;
  Mask mask_;
  std::vector<float> planes_;  ///< Only an output that is not float planes needs them.
  std::optional<CpuPostprocess> postprocess_;
};

}  // namespace jx
