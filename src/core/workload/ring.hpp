#pragma once

#include <algorithm>

#include "core/workload/shape.hpp"

namespace jx {

// Frames cycle through a small ring of inputs, so that their references are computed once. Each
// slot pans the picture and renumbers the classes, which changes nearly every pixel of the mask:
// any part left over from the frame before is then wrong. Slot 0 is the input as it was given.

constexpr int kMaxRingSlots = 3;

inline int ring_slots(int classes) {
  return std::min(classes, kMaxRingSlots);
}

/// Writes the slot's picture to `rgb`, which has room for it.
void copy_image_for_slot(const Image& image, int slot, std::uint8_t* rgb);

/// Class c of `logits` becomes class c + slot.
Logits logits_for_slot(Logits logits, int slot);

}  // namespace jx
