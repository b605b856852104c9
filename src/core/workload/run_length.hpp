#pragma once

#include <cstddef>
#include <cstdint>

namespace jx {

/// A view of a mask of `pixels` that is coded as workload/run_length_layout.hpp describes. It stays
/// inside the buffer whatever that holds, so a torn one gives a wrong mask and nothing worse.
class CodedMask {
 public:
  /// Reads the header.
  CodedMask(const void* data, std::size_t pixels);

  /// What a buffer needs, which is enough for the mask uncoded.
  static std::size_t capacity(std::size_t pixels);

  /// What is copied before the size is known: enough for runs that average 32 pixels.
  static std::size_t first_part(std::size_t pixels);

  /// 0 if the body is the mask itself.
  std::size_t runs() const { return runs_; }
  const std::uint8_t* body() const { return body_; }

  /// The size includes the header.
  std::size_t bytes() const;

  /// Returns the mask: the body, or else `room`, which must hold kLongestRun more than the pixels.
  const std::uint8_t* decode(std::uint8_t* room) const;

  /// Visits each run once, and never a pixel. The result is digest_of_mask's for the decoded mask.
  std::uint64_t digest() const;

 private:
  const std::uint8_t* body_;
  std::size_t pixels_;
  std::size_t runs_;
};

/// A sum over the pixels, of the class times a weight that depends on the pixel's place.
std::uint64_t digest_of_mask(const std::uint8_t* mask, std::size_t pixels);

}  // namespace jx
