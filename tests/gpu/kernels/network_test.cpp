#include "gpu/kernels/network.hpp"

#include <gtest/gtest.h>

#include <algorithm>

#include "gpu/cuda/stream.hpp"
#include "gpu/stand_in_network.hpp"
#include "support/random_logits.hpp"

namespace jx {
namespace {

double convolved(const Logits& in, const std::vector<float>& weights, int output, int x, int y) {
  const auto at = [](const std::vector<float>& values, int index) {
    return static_cast<double>(values.at(static_cast<std::size_t>(index)));
  };
  double sum = 0;
  for (int input = 0; input < in.classes; ++input) {
    for (int tap = 0; tap < 9; ++tap) {
      const int column = std::clamp(x + tap % 3 - 1, 0, in.grid.width - 1);
      const int row = std::clamp(y + tap / 3 - 1, 0, in.grid.height - 1);
      sum += at(weights, ((output / 8 * in.classes + input) * 9 + tap) * 8 + output % 8) *
             at(in.values, (input * in.grid.height + row) * in.grid.width + column);
    }
  }
  return std::clamp(sum, -1.0, 1.0);
}

TEST(Network, ALayerIsARealConvolution) {
  Random random(1);
  Logits in = random_logits({23, 13}, 16, random);
  for (float& value : in.values) value /= 16;
  const std::vector<float> weights = make_weights(in.classes, 2).body;
  const Stream stream;
  const Buffer in_on_gpu = upload(in.values, stream.get());
  const Buffer weights_on_gpu = upload(weights, stream.get());
  const Buffer out = device_memory(in_on_gpu.bytes());
  JX_CUDA(launch_convolution(in_on_gpu.as<float>(), weights_on_gpu.as<float>(), out.as<float>(),
                             in.classes, extent_of(in.grid), stream.get()));
  int i = 0;
  for (const float value : download<float>(out, stream.get())) {
    ASSERT_NEAR(value, convolved(in, weights, i / (23 * 13), i % 23, i / 23 % 13), 1e-5) << i;
    ++i;
  }
}

}  // namespace
}  // namespace jx
