#include <gtest/gtest.h>

#include <algorithm>

#include "core/model/strategy_info.hpp"
#include "gpu/cuda/device.hpp"
#include "gpu/cuda/stream.hpp"
#include "gpu/kernels/postprocess.hpp"
#include "gpu/stand_in_network.hpp"
#include "gpu/strategies/strategy.hpp"
#include "support/expect.hpp"

namespace jx {
namespace {

class StrategyContract : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    const auto reason =
        why_unsupported(find_strategy(GetParam()).needs, describe_current_device().traits, 1);
    if (reason) GTEST_SKIP() << *reason;
  }

  /// One frame whose kernel fills the buffer with `label`. It weighs 256 classes for each pixel,
  /// so it is still running when a strategy that does not wait lets the CPU read.
  Mask frame(Strategy& strategy, Size2d size, std::uint8_t label) const {
    std::vector<float> scores(256);
    scores[label] = 1;
    const Buffer logits = upload(scores, stream_.get());
    strategy.before_kernel(stream_.get());
    JX_CUDA(launch_plain_upsample_argmax(
        make_upsampling(logits.as<float>(), {1, 1}, 256, extent_of(size)),
        static_cast<std::uint8_t*>(strategy.gpu_address()), stream_.get()));
    strategy.transfer(stream_.get(), size.area());
    strategy.wait(stream_.get());
    EXPECT_EQ(cudaStreamQuery(stream_.get()), cudaSuccess);
    const auto* bytes = static_cast<const std::uint8_t*>(strategy.cpu_address());
    return {bytes, bytes + size.area()};
  }

  Stream stream_;
};

TEST_P(StrategyContract, DeliversEveryByteOfEveryFrameInALoop) {
  for (const Size2d size : {Size2d{1, 1}, Size2d{4097, 1}, Size2d{333, 77}, Size2d{2048, 1024}}) {
    const auto strategy = make_strategy(GetParam(), size.area());
    for (std::uint8_t label = 1; label <= 5; ++label) {
      ASSERT_TRUE(frame(*strategy, size, label) == Mask(size.area(), label)) << size.width;
    }
  }
}

TEST_P(StrategyContract, TwoOfThemDoNotShareMemory) {
  const Size2d size{100, 100};
  const auto first = make_strategy(GetParam(), size.area());
  const auto second = make_strategy(GetParam(), size.area());
  frame(*first, size, 7);
  frame(*second, size, 9);
  EXPECT_EQ(*static_cast<const std::uint8_t*>(first->cpu_address()), 7);
}

TEST_P(StrategyContract, SharesOneBufferUnlessTheTableSaysThatItCopies) {
  const auto strategy = make_strategy(GetParam(), 1);
  cudaPointerAttributes attributes{};
  const cudaError_t code = cudaPointerGetAttributes(&attributes, strategy->gpu_address());
  cudaGetLastError();  // before CUDA 11, plain host memory is an error here
  EXPECT_EQ(code == cudaSuccess && attributes.type == cudaMemoryTypeDevice,
            is_copy(find_strategy(GetParam()).crossing));
}

INSTANTIATE_TEST_SUITE_P(All, StrategyContract, testing::ValuesIn(strategy_names()),
                         [](const testing::TestParamInfo<std::string>& tested) {
                           std::string name = tested.param;
                           std::replace(name.begin(), name.end(), '-', '_');
                           return name;
                         });

TEST(ManagedMemory, NeverGoesOverTheLimit) {
  {
    const Buffer first = managed_memory(kManagedLimitBytes / 2);
    EXPECT_TRUE(
        fails(Exit::RunFailed, "limit", [] { managed_memory(kManagedLimitBytes / 2 + 1); }));
  }
  EXPECT_NE(managed_memory(kManagedLimitBytes / 2 + 1).data(), nullptr);
}

}  // namespace
}  // namespace jx
