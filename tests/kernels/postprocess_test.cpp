#include "kernels/postprocess.hpp"

#include <gtest/gtest.h>

#include "cuda/stream.hpp"
#include "gpu/stand_in_network.hpp"
#include "support/random_logits.hpp"
#include "workload/reference.hpp"

namespace jx {
namespace {

/// Also checks that nothing is written past the mask's end.
Mask mask_from_gpu(const Logits& logits, Size2d size) {
  constexpr std::size_t kGuardBytes = 16;
  constexpr std::uint8_t kPoison = 0xee;
  const Stream stream;
  const Buffer input = upload(logits.values, stream.get());
  const Buffer output = upload(Mask(size.area() + kGuardBytes, kPoison), stream.get());
  JX_CUDA(launch_upsample_argmax(input.as<float>(), extent_of(logits.grid), logits.classes,
                                 output.as<std::uint8_t>(), extent_of(size), stream.get()));
  Mask mask = download<std::uint8_t>(output, stream.get());
  EXPECT_EQ(Mask(mask.end() - kGuardBytes, mask.end()), Mask(kGuardBytes, kPoison));
  mask.resize(size.area());
  return mask;
}

TEST(UpsampleArgmax, MatchesTheReferenceAtFullSize) {
  Random random(1);
  const Logits logits = random_logits({256, 128}, 19, random);
  const MaskCheck check = check_mask(logits, {2048, 1024}, mask_from_gpu(logits, {2048, 1024}));
  EXPECT_EQ(check.wrong, 0U);
  EXPECT_LT(check.near_ties, 20U);
}

TEST(UpsampleArgmax, MatchesTheReferenceAtAnyShapeAndValue) {
  Random random(2);
  for (int trial = 0; trial < 200; ++trial) {
    const int classes = trial % 20 == 0 ? 256 : random.between(2, 24);
    Logits logits = random_logits({random.between(1, 20), random.between(1, 20)}, classes, random);
    if (trial % 2 == 1) sprinkle_special_values(logits, random);
    const Size2d size{random.between(1, 150), random.between(1, 90)};
    EXPECT_EQ(check_mask(logits, size, mask_from_gpu(logits, size)).wrong, 0U) << trial;
  }
}

TEST(UpsampleArgmax, TheLowestClassWinsAnExactTie) {
  Random random(3);
  const Logits plane = random_logits({9, 7}, 1, random);
  Logits logits{plane.grid, 6, std::vector<float>(plane.grid.area(), -100)};
  for (int label = 1; label < logits.classes; ++label) {
    logits.values.insert(logits.values.end(), plane.values.begin(), plane.values.end());
  }
  EXPECT_EQ(mask_from_gpu(logits, {67, 53}), Mask(Size2d{67, 53}.area(), 1));
}

}  // namespace
}  // namespace jx
