#include "commands/bench/verifier.hpp"

#include "base/checksum.hpp"
#include "base/format.hpp"
#include "core/workload/reference.hpp"
#include "core/workload/ring.hpp"

namespace jx {

Verifier::Verifier(Pipeline& pipeline, const Shape& shape) : shape_(shape) {
  for (int slot = 0; slot < ring_slots(shape.classes); ++slot) {
    SlotResult result = pipeline.prepare_slot(slot);
    const std::size_t wrong =
        differing_pixels(result.mask, reference_mask(result.logits, shape.frame));
    if (wrong > 0) {
      throw WrongMask(strf("the GPU's mask differs from the CPU reference in {} of {} pixels",
                           wrong, result.mask.size()));
    }
    checksums_.push_back(checksum(result.mask.data(), result.mask.size()));
    masks_.push_back(std::move(result.mask));
  }
  for (int slot = 0; slot < slots(); ++slot) {
    if (checksum_of(slot) == checksum_of(slot + 1)) {
      throw InputError(
          "these logits tie or are NaN at every pixel, so every frame would give the same mask and "
          "a stale one could not be noticed");
    }
  }
}

std::uint64_t Verifier::checksum_of(int slot) const {
  return checksums_[static_cast<std::size_t>(slot % slots())];
}

void Verifier::verify(int slot, std::uint64_t consumed_checksum,
                      const std::function<const std::uint8_t*()>& mask_when_idle) const {
  if (consumed_checksum == checksum_of(slot)) return;
  const std::uint8_t* pixels = mask_when_idle();
  const Mask last(pixels, pixels + shape_.frame.area());
  if (consumed_checksum == checksum_of(slot + slots() - 1)) {
    throw WrongMask("the CPU read a stale mask, the one from the frame before");
  }
  if (last == mask(slot)) {
    throw WrongMask("the CPU read a torn mask, before the GPU had finished writing it");
  }
  throw WrongMask(strf("{} of {} pixels are wrong, even with the GPU idle",
                       differing_pixels(last, mask(slot)), last.size()));
}

}  // namespace jx
