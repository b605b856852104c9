#include "gpu/kernels/postprocess.hpp"

#include <gtest/gtest.h>

#include "core/workload/mask_maker.hpp"
#include "core/workload/reference.hpp"
#include "core/workload/run_length.hpp"
#include "gpu/cuda/stream.hpp"
#include "gpu/kernels/run_length.hpp"
#include "gpu/payload_writer.hpp"
#include "support/hard_logits.hpp"

namespace jx {
namespace {

class Kernels : public testing::Test {
 protected:
  /// What `launch` writes to a buffer of `bytes`. Also checks that nothing is written past its end.
  template <class Launch>
  Mask output_of(std::size_t bytes, Launch launch) const {
    constexpr std::size_t kGuardBytes = 16;
    constexpr std::uint8_t kPoison = 0xee;
    const Buffer output = upload(Mask(bytes + kGuardBytes, kPoison), stream_.get());
    launch(output.as<std::uint8_t>());
    Mask written = download<std::uint8_t>(output, stream_.get());
    EXPECT_EQ(Mask(written.end() - kGuardBytes, written.end()), Mask(kGuardBytes, kPoison));
    written.resize(bytes);
    return written;
  }

  Mask mask_by(Payload payload, Postprocess way, const Shape& shape, const Buffer& logits) const {
    const PayloadWriter writer(payload, way, shape);
    const Mask written = output_of(payload_capacity(payload, shape), [&](std::uint8_t* to) {
      writer.enqueue(logits.as<float>(), to, stream_.get());
    });
    MaskMaker maker(payload, shape);
    const std::uint8_t* mask = maker.make(written.data());
    return {mask, mask + shape.frame.area()};
  }

  /// The plain kernel, the pruned one and the way that `choice` picks all give the reference.
  void expect_one_mask(const HardCase& given, int choice) const {
    const Shape shape{given.frame, given.logits.grid, given.logits.classes};
    const Buffer logits = upload(given.logits.values, stream_.get());
    const Mask plain = output_of(shape.frame.area(), [&](std::uint8_t* to) {
      JX_CUDA(launch_plain_upsample_argmax(upsampling_of(logits.as<float>(), shape), to,
                                           stream_.get()));
    });
    EXPECT_EQ(differing_pixels(plain, reference_mask(given.logits, given.frame)), 0U);
    EXPECT_EQ(differing_pixels(plain, mask_by(Payload::Uint8, Postprocess::Fused, shape, logits)),
              0U);
    const auto payload = static_cast<Payload>(choice % 5);
    const auto way = static_cast<Postprocess>(choice / 5 % 2);
    EXPECT_EQ(differing_pixels(plain, mask_by(payload, way, shape, logits)), 0U);
  }

  Stream stream_;
};

TEST_F(Kernels, EveryWayGivesTheSameMaskAtAnyShapeAndValue) {
  for (int trial = 0; trial < 400 && !HasFailure(); ++trial) {
    SCOPED_TRACE(trial);
    expect_one_mask(hard_case(trial, 30000), trial / 8);
  }
}

TEST_F(Kernels, EveryWayGivesTheSameMaskAtFullSize) {
  Random random(1);
  for (const Size2d frame : {Size2d{2048, 1024}, Size2d{1918, 1081}, Size2d{kLongestSide, 300},
                             Size2d{40, kLongestSide}}) {
    const Size2d grid = grid_at_stride(frame, 8);
    expect_one_mask({random_logits(grid, 19, random), frame}, 1);
    HardCase patchy{patchy_logits(grid, frame.width == 1918 ? 40 : 21, random), frame};
    sprinkle_special_values(patchy.logits, random, 5000);
    expect_one_mask(patchy, 4);
  }
}

TEST_F(Kernels, TheLowestClassWinsAnExactTie) {
  Random random(3);
  const Logits plane = random_logits({9, 7}, 1, random);
  std::vector<float> logits(plane.grid.area(), -100);
  for (int label = 1; label < 6; ++label) {
    logits.insert(logits.end(), plane.values.begin(), plane.values.end());
  }
  const Shape shape{{67, 53}, plane.grid, 6};
  EXPECT_EQ(mask_by(Payload::Uint8, Postprocess::Fused, shape, upload(logits, stream_.get())),
            Mask(shape.frame.area(), 1));
}

TEST_F(Kernels, RunsAreCodedAsTheLayoutSaysOrNotAtAll) {
  Random random(4);
  const Buffer counts = device_memory(kMaxRunBlocks * sizeof(int));
  for (const int pixels : {1, 17, 4096, 70001, 5000003}) {
    for (const int mean_run : {1, 2, 3, 500}) {
      Mask mask = streaky_mask(static_cast<std::size_t>(pixels), mean_run, random);
      Mask expected = coded_plainly(mask);
      mask.resize(CodedMask::capacity(mask.size()));
      const Buffer input = upload(mask, stream_.get());
      Mask coded = output_of(mask.size(), [&](std::uint8_t* to) {
        JX_CUDA(launch_run_length(
            make_run_length_job(input.as<std::uint8_t>(), pixels, counts.as<int>(), to),
            stream_.get()));
      });
      std::fill(coded.begin() + 4, coded.begin() + kRunHeaderBytes, 0);
      coded.resize(expected.size());
      EXPECT_TRUE(coded == expected) << pixels << " " << mean_run;
    }
  }
}

}  // namespace
}  // namespace jx
