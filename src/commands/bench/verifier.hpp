#pragma once

#include <functional>

#include "base/error.hpp"
#include "commands/bench/pipeline.hpp"

namespace jx {

class WrongMask : public Error {
 public:
  explicit WrongMask(const std::string& message) : Error(Exit::Against, message) {}
};

/// What the CPU made of a frame as it read it.
struct Checksums {
  std::uint64_t mask = 0;    ///< A checksum, or the digest where the CPU read runs.
  std::uint64_t others = 0;  ///< A checksum of the outputs that crossed as they are.

  bool operator==(const Checksums& other) const {
    return mask == other.mask && others == other.others;
  }
};

/// The same frame, read again once the GPU is idle.
struct SecondLook {
  Checksums sums;
  const std::uint8_t* mask;
};

/// Knows the right result of each slot in the ring.
///
/// The verifier judges the checksums that the CPU took as it consumed the frame. Reading the buffer
/// again afterwards would miss a race, since by then the GPU has finished.
class Verifier {
 public:
  /// Prepares every slot, and throws WrongMask unless the kernel's mask is the CPU reference's.
  Verifier(Pipeline& pipeline, const Shape& shape);

  const Shape& shape() const { return shape_; }
  int slots() const { return static_cast<int>(slots_.size()); }
  const Mask& mask(int slot) const { return slots_.at(static_cast<std::size_t>(slot)).mask; }

  bool outputs_repeat() const { return outputs_repeat_; }

  /// Whether each slot's result differs from the last one's, so that a stale one is noticed.
  bool frames_differ() const;

  /// Throws WrongMask, saying whether the result was stale, read too early or plain wrong. Where
  /// even plain runs differ, it returns false instead.
  bool verify(int slot, Payload payload, const Checksums& consumed,
              const std::function<SecondLook()>& when_idle) const;

 private:
  struct Slot {
    Mask mask;
    Checksums sums;
    std::uint64_t digest;
  };

  Checksums expected(int slot, Payload payload) const;

  Shape shape_;
  std::vector<Slot> slots_;
  bool outputs_repeat_ = true;
};

}  // namespace jx
