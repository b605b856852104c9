#include <gtest/gtest.h>

#include <cmath>

#include "base/format.hpp"
#include "base/random.hpp"
#include "core/workload/buffer_layout.hpp"
#include "core/workload/mask_output.hpp"
#include "core/workload/run_length.hpp"
#include "core/workload/run_length_layout.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

Tensor tensor(const char* name, Dimensions shape, const char* type = "float32") {
  Tensor made{name, type, std::move(shape)};
  made.bytes = bytes_of(element_of(made).value_or(Element::Uint8));
  for (const std::int64_t side : made.shape) made.bytes *= static_cast<std::uint64_t>(side);
  return made;
}

std::string guess(const std::vector<Tensor>& outputs, Dimensions input = {1, 3, 512, 1024}) {
  const auto taken = guess_mask_output({tensor("image", std::move(input))}, outputs);
  if (!taken) return "none";
  const std::vector<const char*> kinds = {"logits", "one channel", "class map"};
  return strf("{}: {} {}{}", outputs[taken->index].name, format_size2d(taken->grid),
              kinds.at(static_cast<std::size_t>(taken->form.kind)),
              taken->form.channels_last ? " last" : "");
}

TEST(MaskOutput, SegmentationHeadsAreTaken) {
  EXPECT_EQ(guess({tensor("a", {1, 19, 64, 128})}), "a: 128x64 logits");
  EXPECT_EQ(guess({tensor("a", {1, 64, 128, 19}, "float16")}), "a: 128x64 logits last");
  EXPECT_EQ(guess({tensor("a", {21, 33, 33})}, {3, 513, 513}), "a: 33x33 logits");
  EXPECT_EQ(guess({tensor("a", {1, 33, 33, 21})}, {1, 513, 513, 3}), "a: 33x33 logits last");
  EXPECT_EQ(guess({tensor("a", {1, 1, 512, 1024})}), "a: 1024x512 one channel");
  EXPECT_EQ(guess({tensor("a", {1, 512, 1024}, "int64")}), "a: 1024x512 class map");
  EXPECT_EQ(guess({tensor("aux", {1, 21, 64, 128}), tensor("out", {1, 21, 64, 128})}),
            "out: 128x64 logits");
}

TEST(MaskOutput, OtherNetworksHaveNone) {
  EXPECT_EQ(guess({tensor("classifier", {1, 1000})}), "none");
  EXPECT_EQ(guess({tensor("pooled", {1, 100, 1, 1})}, {1, 3, 224, 224}), "none");
  EXPECT_EQ(guess({tensor("yolo", {1, 84, 8400})}, {1, 3, 640, 640}), "none");
  EXPECT_EQ(guess({tensor("detections", {1, 300, 6})}, {1, 3, 640, 640}), "none");
  EXPECT_EQ(guess({tensor("yolo", {1, 116, 8400}), tensor("prototypes", {1, 32, 160, 160})},
                  {1, 3, 640, 640}),
            "none");
  EXPECT_EQ(guess({tensor("p3", {1, 255, 64, 128}), tensor("p4", {1, 255, 32, 64})}), "none");
  EXPECT_EQ(guess({tensor("enlarged", {1, 3, 1024, 2048})}), "none");
  EXPECT_EQ(guess({tensor("batch", {4, 19, 64, 128})}, {4, 3, 512, 1024}), "none");
  EXPECT_EQ(guess({tensor("batch_of_scores", {8, 7})}, {8, 3, 224, 224}), "none");
  EXPECT_EQ(guess({tensor("new_type", {1, 19, 64, 128}, "fp8")}), "none");
}

TEST(MaskOutput, ANameOverridesTheGuess) {
  const std::vector<Tensor> outputs = {tensor("boxes", {4, 8, 8, 8}), tensor("lane", {1, 2, 9, 7})};
  EXPECT_EQ(format_size2d(named_mask_output({}, outputs, "lane").grid), "7x9");
  EXPECT_REFUSED(named_mask_output({}, outputs, "boxes"), "no mask can be made of boxes (4x8x8x8");
  EXPECT_REFUSED(named_mask_output({}, outputs, "road"), "and lane (1x2x9x7 float32)");
}

TEST(Tensor, EveryHalfBecomesItsValue) {
  std::vector<std::uint16_t> halves(65535);  // odd, so that some are left over from the vectors
  for (std::size_t i = 0; i < halves.size(); ++i) halves[i] = static_cast<std::uint16_t>(~i);
  std::vector<float> values(halves.size());
  to_floats(halves.data(), Element::Float16, halves.size(), values.data());
  for (std::size_t i = 0; i < halves.size(); ++i) {
    const int exponent = halves[i] >> 10 & 31;
    const int fraction = halves[i] & 1023;
    ASSERT_EQ(std::isnan(values[i]), exponent == 31 && fraction != 0) << halves[i];
    if (std::isnan(values[i])) continue;
    const double size = exponent == 31  ? HUGE_VAL
                        : exponent == 0 ? std::ldexp(fraction, -24)
                                        : std::ldexp(fraction + 1024, exponent - 25);
    ASSERT_EQ(values[i], halves[i] >= 0x8000 ? -size : size) << halves[i];
  }
}

TEST(Tensor, APictureIsFilledInItsOwnLayoutAndType) {
  Image image{{16, 16}, std::vector<std::uint8_t>(768)};
  for (std::size_t i = 0; i < image.rgb.size(); ++i) image.rgb[i] = static_cast<std::uint8_t>(i);
  for (const char* type : {"float32", "float16", "bfloat16", "uint8", "int32"}) {
    for (const bool last : {false, true}) {
      const Tensor input =
          tensor("x", last ? Dimensions{2, 16, 16, 3} : Dimensions{2, 3, 16, 16}, type);
      std::vector<std::uint64_t> data(input.bytes / 8);
      fill_input(input, image, 0, data.data());
      std::vector<float> values(2 * image.rgb.size());
      const Element element = element_of(input).value();
      to_floats(data.data(), element, values.size(), values.data());
      for (std::size_t i = 0; i < image.rgb.size(); ++i) {
        const float value = values[768 + (last ? i : i % 3 * 256 + i / 3)];
        ASSERT_NEAR(value * (is_real(element) ? 255.0F : 1.0F), image.rgb[i], 0.51) << type << i;
      }
    }
  }
}

TEST(BufferLayout, PiecesAreAlignedAndApart) {
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    Shape shape{{random.between(1, 99), 7}, {random.between(1, 9), 3}, 5};
    shape.form.element = Element::Float16;
    for (int i = random.between(0, 4); i > 0; --i)
      shape.other_outputs.push_back(random.next() % 999);
    const auto payload = static_cast<Payload>(random.between(0, 5));
    std::size_t end = payload == Payload::Coarse ? 0 : payload_capacity(payload, shape);
    for (const Piece& piece : unprocessed_pieces(payload, shape)) {
      EXPECT_TRUE(piece.offset % 256 == 0 && piece.offset >= end);
      end = piece.offset + piece.bytes;
    }
    EXPECT_EQ(buffer_bytes(payload, shape), end);
  }
}

TEST(Runs, TheDigestIsThatOfTheMaskHoweverItIsCut) {
  Random random(2);
  for (int trial = 0; trial < 50; ++trial) {
    Mask mask;
    std::vector<std::uint8_t> coded(kRunHeaderBytes);
    const auto runs = static_cast<std::uint32_t>(random.between(1, 1500));
    std::memcpy(coded.data(), &runs, sizeof runs);
    for (std::uint32_t run = 0; run < runs; ++run) {
      coded.push_back(static_cast<std::uint8_t>(random.between(1, 255)));
      coded.push_back(static_cast<std::uint8_t>(random.between(0, 2)));
      mask.insert(mask.end(), coded[coded.size() - 2] + 1U, coded.back());
    }
    const std::uint64_t digest = CodedMask(coded.data(), mask.size()).digest();
    EXPECT_EQ(digest, digest_of_mask(mask.data(), mask.size()));
    ++mask[random.next() % mask.size()];
    EXPECT_NE(digest, digest_of_mask(mask.data(), mask.size()));
  }
}

}  // namespace
}  // namespace jx
