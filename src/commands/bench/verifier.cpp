#include "commands/bench/verifier.hpp"

#include "base/checksum.hpp"
#include "base/format.hpp"
#include "core/workload/reference.hpp"
#include "core/workload/ring.hpp"
#include "core/workload/run_length.hpp"

namespace jx {

Verifier::Verifier(Pipeline& pipeline, const Shape& shape) : shape_(shape) {
  for (int slot = 0; slot < ring_slots(shape.classes); ++slot) {
    SlotResult result = pipeline.prepare_slot(slot);
    const Mask& mask = result.mask;
    const std::size_t wrong = differing_pixels(
        mask, result.logits.values.empty() ? result.class_map
                                           : reference_mask(result.logits, shape.frame));
    if (wrong > 0) {
      throw WrongMask(strf("the GPU's mask differs from the CPU reference in {} of {} pixels",
                           wrong, mask.size()));
    }
    const Checksums sums{checksum(mask.data(), mask.size()), result.others_checksum};
    const std::uint64_t digest = digest_of_mask(mask.data(), mask.size());
    slots_.push_back({std::move(result.mask), sums, digest});
    outputs_repeat_ = outputs_repeat_ && result.repeats;
  }
}

bool Verifier::frames_differ() const {
  for (int slot = 0; slot < slots(); ++slot) {
    if (expected(slot, Payload::Uint8) == expected(slot + 1, Payload::Uint8)) return false;
  }
  return true;
}

Checksums Verifier::expected(int slot, Payload payload) const {
  const Slot& known = slots_[static_cast<std::size_t>(slot % slots())];
  return {payload == Payload::Runs ? known.digest : known.sums.mask, known.sums.others};
}

bool Verifier::verify(int slot, Payload payload, const Checksums& consumed,
                      const std::function<SecondLook()>& when_idle) const {
  const Checksums right = expected(slot, payload);
  if (consumed == right) return true;
  if (!outputs_repeat_) return false;
  const SecondLook idle = when_idle();
  const char* what = consumed.mask != right.mask ? "mask" : "output";
  if (consumed == expected(slot + slots() - 1, payload)) {
    throw WrongMask(strf("the CPU read a stale {}, the one from the frame before", what));
  }
  if (idle.sums == right) {
    throw WrongMask(strf("the CPU read a torn {}, before the GPU had finished writing it", what));
  }
  if (idle.sums.mask == right.mask) {
    throw WrongMask("an output differs from the plain run's, even with the GPU idle");
  }
  const Mask last(idle.mask, idle.mask + shape_.frame.area());
  throw WrongMask(strf("{} of {} pixels are wrong, even with the GPU idle",
                       differing_pixels(last, mask(slot)), last.size()));
}

}  // namespace jx
