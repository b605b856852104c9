#include "core/workload/reference.hpp"

#include <gtest/gtest.h>

#include <cmath>
#include <set>

#include "core/workload/palette.hpp"
#include "core/workload/ring.hpp"
#include "core/workload/scene.hpp"
#include "support/random_logits.hpp"

namespace jx {
namespace {

TEST(Reference, CornersAreAligned) {
  // Class 1 rises from 0 to 10 and passes class 0's 2.2 after 22% of the way. Without aligned
  // corners that would be at pixel 4.
  EXPECT_EQ(reference_mask({{2, 1}, 2, {2.2F, 2.2F, 0, 10}}, {11, 1}),
            (Mask{0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1}));
  EXPECT_EQ(reference_mask({{1, 2}, 2, {6, 6, 0, 10}}, {2, 3}), (Mask{0, 0, 0, 0, 1, 1}));
  EXPECT_EQ(reference_mask({{2, 1}, 2, {1, 0, 0, 1}}, {1, 1}), Mask{0});
}

TEST(Reference, TiesAndNan) {
  EXPECT_EQ(reference_mask({{1, 1}, 3, {1, 5, 5}}, {1, 1}), Mask{1});
  EXPECT_EQ(reference_mask({{1, 1}, 4, {9, NAN, NAN, 99}}, {1, 1}), Mask{1});
}

TEST(Reference, AtTheGridsOwnSizeItIsPlainArgmax) {
  Random random(1);
  const Logits logits = random_logits({13, 7}, 256, random);
  const Mask mask = reference_mask(logits, logits.grid);
  for (std::size_t i = 0; i < logits.values.size(); ++i) {
    const std::size_t pixel = i % mask.size();
    ASSERT_LE(logits.values[i], logits.values[mask[pixel] * mask.size() + pixel]);
  }
}

TEST(Ring, EveryPixelDiffersFromTheFrameBefore) {
  Random random(2);
  for (int classes = 2; classes < 8; ++classes) {
    const Logits logits = random_logits({5, 4}, classes, random);
    const int slots = ring_slots(classes);
    for (int slot = 0; slot < slots; ++slot) {
      const Mask mask = reference_mask(logits_for_slot(logits, slot), {33, 17});
      const Mask next = reference_mask(logits_for_slot(logits, (slot + 1) % slots), {33, 17});
      for (std::size_t i = 0; i < mask.size(); ++i) ASSERT_NE(mask[i], next[i]);
    }
  }
}

TEST(Ring, SlotZeroIsThePictureAsGiven) {
  for (const Size2d size : {Size2d{1, 1}, Size2d{3, 200}, Size2d{101, 37}}) {
    const Image scene = street_scene(size, 19);
    std::vector<std::uint8_t> copy(3 * size.area());
    copy_image_for_slot(scene, 0, copy.data());
    EXPECT_EQ(copy, scene.rgb);
    copy_image_for_slot(scene, 1, copy.data());
    EXPECT_EQ(copy == scene.rgb, size.width == 1);
  }
}

TEST(Palette, EveryClassHasItsOwnColour) {
  std::set<Colour> colours;
  for (int label = 0; label < 256; ++label) {
    colours.insert(class_colour(static_cast<std::uint8_t>(label)));
  }
  EXPECT_EQ(colours.size(), 256U);
}

}  // namespace
}  // namespace jx
