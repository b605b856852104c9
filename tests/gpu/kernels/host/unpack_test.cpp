#include "support/kernels_on_host.hpp"
// The kernels must follow.

#include <gtest/gtest.h>

#include "base/random.hpp"
#include "core/workload/mask_output.hpp"
#include "gpu/kernels/unpack.cuh"

namespace jx {
namespace {

std::vector<std::uint64_t> random_words(std::size_t count) {
  Random random(count);
  std::vector<std::uint64_t> words(count);
  for (std::uint64_t& word : words) word = random.next();
  return words;
}

TEST(UnpackKernels, GiveTheCpusPlanesOfAnyBits) {
  const Extent grid{37, 9};
  const auto is_same = [](float a, float b) { return a == b || (std::isnan(a) && std::isnan(b)); };
  for (int type = 0; type <= static_cast<int>(Element::Bool); ++type) {
    const auto element = static_cast<Element>(type);
    for (const OutputForm& form : {OutputForm{OutputKind::Logits, element, false},
                                   OutputForm{OutputKind::Logits, element, true},
                                   OutputForm{OutputKind::OneChannel, element, false, 0.25F}}) {
      const Shape shape{
          {}, {grid.width, grid.height}, form.kind == OutputKind::Logits ? 5 : 2, form};
      const std::vector<std::uint64_t> output = random_words(shape.logit_count());
      std::vector<float> expected(shape.logit_count());
      std::vector<float> planes(expected.size());
      unpack_logits(output.data(), shape, expected.data());
      if (form.kind == OutputKind::OneChannel) {
        run_threads(shape.grid.area(), [&] {
          unpack_one_channel(output.data(), element, form.threshold, grid, planes.data());
        });
      } else {
        run_threads(
            shape.grid.area(),
            [&] { unpack_planes(output.data(), element, form.channels_last, grid, planes.data()); },
            shape.classes);
      }
      EXPECT_TRUE(std::equal(planes.begin(), planes.end(), expected.begin(), is_same)) << type;
    }
  }
}

template <class Label>
void expect_narrowed(Element element, std::size_t pixels) {
  const std::vector<std::uint64_t> output = random_words(pixels);
  Mask expected(pixels + 1, 7);
  to_labels(output.data(), element, pixels, expected.data());
  std::vector<Label> labels(pixels + 1, 7);
  run_threads(pixels, [&] {
    narrow_class_map(output.data(), element, static_cast<int>(pixels), labels.data());
  });
  EXPECT_EQ(labels, std::vector<Label>(expected.begin(), expected.end()));
}

TEST(UnpackKernels, NarrowAClassMapOfAnyLength) {
  for (const Element element : {Element::Uint8, Element::Int32, Element::Int64}) {
    for (const std::size_t pixels : {1U, 16U, 333U, 4099U}) {
      expect_narrowed<unsigned char>(element, pixels);
      expect_narrowed<long long>(element, pixels);
    }
  }
}

}  // namespace
}  // namespace jx
