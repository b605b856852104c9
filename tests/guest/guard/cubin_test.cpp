#include "guest/watch/cubin.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <random>

namespace jx {
namespace {

class Cubin : public testing::Test {
 protected:
  void SetUp() override {
#ifdef JX_CUBIN
    std::ifstream file(JX_CUBIN, std::ios::binary);
    bytes.assign(std::istreambuf_iterator<char>(file), {});
#else
    GTEST_SKIP() << "this build has no nvcc";
#endif
  }

  std::string bytes;
  const ParameterSizes mixed = {1, 8, 32, 4};
};

TEST_F(Cubin, GivesEachKernelsSizes) {
  CubinIndex index;
  index.add(bytes);
  ASSERT_TRUE(index.sizes_of("mixed") && index.sizes_of("none"));
  EXPECT_EQ(*index.sizes_of("mixed"), mixed);
  EXPECT_EQ(*index.sizes_of("none"), ParameterSizes());
  EXPECT_EQ(index.sizes_of("absent"), nullptr);
}

TEST_F(Cubin, OfNamesakesGivesWhatIsSafeForBoth) {
  CubinIndex index;
  index.add(bytes);
  const std::string none(".nv.info.none\0", 14);
  for (std::size_t at = 0; (at = bytes.find(".nv.info.mixed")) != std::string::npos;) {
    bytes.replace(at, none.size(), none);
  }
  index.add(bytes);
  ASSERT_NE(index.sizes_of("none"), nullptr);
  EXPECT_EQ(*index.sizes_of("none"), ParameterSizes());
}

TEST_F(Cubin, DamageNeverGivesMoreParameters) {
  std::mt19937 random(1);
  for (int round = 0; round < 3000; ++round) {
    std::string damaged = bytes.substr(0, round % 10 == 0 ? random() % bytes.size() : bytes.size());
    if (!damaged.empty()) damaged[random() % damaged.size()] = static_cast<char>(random());
    CubinIndex index;
    index.add(damaged);
    const ParameterSizes* sizes = index.sizes_of("mixed");
    ASSERT_LE(sizes != nullptr ? sizes->size() : 0, mixed.size()) << round;
  }
}

}  // namespace
}  // namespace jx
