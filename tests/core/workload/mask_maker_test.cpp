#include "core/workload/mask_maker.hpp"

#include <gtest/gtest.h>

#include "core/workload/reference.hpp"
#include "core/workload/run_length.hpp"
#include "support/hard_logits.hpp"

namespace jx {
namespace {

Mask made_of(Payload payload, const Shape& shape, const void* data) {
  MaskMaker maker(payload, shape);
  maker.make(data);  // nothing may be left over from the frame before
  const std::uint8_t* mask = maker.make(data);
  return {mask, mask + shape.frame.area()};
}

TEST(MaskMaker, PostprocessingOnTheCpuGivesTheReference) {
  for (int trial = 0; trial < 400; ++trial) {
    const HardCase given = hard_case(trial, 5000);
    const Shape shape{given.frame, given.logits.grid, given.logits.classes};
    ASSERT_EQ(differing_pixels(made_of(Payload::Coarse, shape, given.logits.values.data()),
                               reference_mask(given.logits, given.frame)),
              0U)
        << trial;
  }
}

TEST(MaskMaker, ArgmaxKeepsTheRulesForTiesAndNan) {
  const std::vector<float> planes = {1, 9,   -INFINITY, 2,        0,      //
                                     5, NAN, -INFINITY, INFINITY, -0.0F,  //
                                     5, NAN, -INFINITY, NAN,      0};
  EXPECT_EQ(made_of(Payload::Upsampled, {{5, 1}, {}, 3}, planes.data()), (Mask{1, 1, 0, 2, 0}));
  Random random(1);
  for (const Size2d size : {Size2d{1, 1}, Size2d{64, 32}, Size2d{71, 59}}) {
    const Logits logits = random_logits(size, 256, random);
    EXPECT_EQ(made_of(Payload::Upsampled, {size, size, 256}, logits.values.data()),
              reference_mask(logits, size));
  }
}

TEST(MaskMaker, WideLabelsAndRunsGiveTheMaskBack) {
  Random random(2);
  for (int trial = 0; trial < 100; ++trial) {
    const Shape shape{{random.between(1, 3000), random.between(1, 4)}, {}, 256};
    const Mask mask = streaky_mask(shape.frame.area(), 1 << (trial % 10), random);
    const std::vector<std::int64_t> wide(mask.begin(), mask.end());
    ASSERT_EQ(made_of(Payload::Int64, shape, wide.data()), mask);
    const Mask coded = coded_plainly(mask);
    ASSERT_EQ(made_of(Payload::Rle, shape, coded.data()), mask);
    EXPECT_EQ(MaskMaker(Payload::Rle, shape).bytes_of(coded.data()), coded.size());
    EXPECT_LE(coded.size(), payload_capacity(Payload::Rle, shape));
  }
}

TEST(MaskMaker, DecodingStaysInsideItsBuffersWhateverArrives) {
  Random random(3);
  for (const std::size_t pixels : {2U, 255U, 4097U}) {
    for (int trial = 0; trial < 20; ++trial) {
      Mask garbage = streaky_mask(CodedMask::capacity(pixels), 1, random);
      if (trial == 0) garbage.assign(garbage.size(), 0xff);
      Mask room(pixels + kLongestRun + 64, 0xee);
      const CodedMask coded(garbage.data(), pixels);
      coded.decode(room.data());
      EXPECT_LE(coded.bytes(), garbage.size());
      EXPECT_EQ(Mask(room.end() - 64, room.end()), Mask(64, 0xee));
    }
  }
}

TEST(MaskMaker, TheDefaultPayloadsHaveTheirKnownSizes) {
  const Shape shape{{2048, 1024}, {256, 128}, 19};
  EXPECT_EQ(payload_capacity(Payload::Uint8, shape), 2 * kMiB);
  EXPECT_EQ(payload_capacity(Payload::Int64, shape), 16 * kMiB);
  EXPECT_EQ(payload_capacity(Payload::Coarse, shape), 2490368U);
  EXPECT_EQ(payload_capacity(Payload::Upsampled, shape), 152 * kMiB);
}

}  // namespace
}  // namespace jx
