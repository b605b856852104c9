#pragma once

#include <functional>

#include "base/error.hpp"
#include "commands/bench/pipeline.hpp"

namespace jx {

class WrongMask : public Error {
 public:
  explicit WrongMask(const std::string& message) : Error(Exit::Against, message) {}
};

/// Knows the right mask of each slot in the ring.
///
/// The verifier judges the checksum that the CPU took as it consumed the mask. Reading the buffer
/// again afterwards would miss a race, since by then the GPU has finished.
class Verifier {
 public:
  /// Prepares every slot, and throws WrongMask unless the kernel's mask is the CPU reference's.
  Verifier(Pipeline& pipeline, const Shape& shape);

  const Shape& shape() const { return shape_; }
  int slots() const { return static_cast<int>(masks_.size()); }
  const Mask& mask(int slot) const { return masks_.at(static_cast<std::size_t>(slot)); }

  /// Throws WrongMask, saying whether the mask was stale, read too early or plain wrong. To tell,
  /// it asks for the mask again once the GPU is idle.
  void verify(int slot, std::uint64_t consumed_checksum,
              const std::function<const std::uint8_t*()>& mask_when_idle) const;

 private:
  std::uint64_t checksum_of(int slot) const;

  Shape shape_;
  std::vector<Mask> masks_;
  std::vector<std::uint64_t> checksums_;
};

}  // namespace jx
