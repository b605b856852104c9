#include "guest/watch/kernel_code.hpp"

#include <gtest/gtest.h>

#include <fstream>
#include <random>

#include "guest/watch/kernel_traits.hpp"

namespace jx {
namespace {

class MachineCode : public testing::Test {
 protected:
  void SetUp() override {
#ifdef JX_FAT_BINARY
    std::ifstream file(JX_FAT_BINARY, std::ios::binary);
    bytes.assign(std::istreambuf_iterator<char>(file), {});
#else
    GTEST_SKIP() << "this build has no nvcc";
#endif
  }

  std::string bytes;
};

TEST_F(MachineCode, ShowsAtomicsWaitsAndTheWordsThatAreLoadedOnEachArchitecture) {
  using Names = std::set<std::string_view>;
  const std::string twice = bytes + std::string(8, '\0') + bytes;
  ASSERT_FALSE(cubins_in(bytes).empty());
  EXPECT_EQ(cubins_in(twice).size(), 2 * cubins_in(bytes).size());
  for (const std::string_view cubin : cubins_in(bytes)) {
    SCOPED_TRACE(functions_in(cubin).at(0).architecture);
    Names atomic;
    Names polling;
    Names choosing;
    for (const CubinFunction& function : functions_in(cubin)) {
      const KernelCode code = read_kernel_code(function).value();
      if (code.has_atomics) atomic.insert(function.name);
      if (code.polls) polling.insert(function.name);
      if (code.chooses) choosing.insert(function.name);
      if (function.name != "plain") continue;
      EXPECT_FALSE(code.chooses);
      for (const std::uint32_t offset : {8U, 16U, 24U})
        EXPECT_EQ(code.loaded.count({1, offset}), offset == 16 ? 0U : 1U);
    }
    EXPECT_EQ(atomic, (Names{"adds", "adds_floats", "takes_ticket", "swaps"}));
    EXPECT_EQ(polling, Names{"polls"});
    EXPECT_EQ(choosing.count("by_index") + choosing.count("by_choice"), 2U);
  }
}

TEST_F(MachineCode, DamageIsNeverReadPastItsEnd) {
  std::mt19937 random(1);
  for (int round = 0; round < 300; ++round) {
    std::string damaged = bytes.substr(0, 128 + random() % bytes.size());
    damaged[random() % 128] = static_cast<char>(random());
    for (const std::string_view cubin : cubins_in(damaged)) {
      for (const CubinFunction& function : functions_in(cubin)) {
        if (read_kernel_code(function)) {
          ASSERT_LE(function.code.data() + function.code.size(), damaged.data() + damaged.size());
        }
      }
    }
  }
}

TEST(KernelSymbol, GivesEachParametersType) {
  // void blur<pair<int, int>>(float const*, unsigned char*, pair<int, int>, pair<int, int>*)
  const KernelTraits traits = traits_of_kernel("_Z4blurI4pairIiiEEvPKfPhT_PS5_");
  ASSERT_EQ(traits.parameters.size(), 4U);
  EXPECT_TRUE(traits.type_of(0).is_const);
  EXPECT_EQ(traits.type_of(0).element, 4U);
  EXPECT_FALSE(traits.type_of(1).is_const);
  EXPECT_EQ(traits.type_of(1).element, 1U);
  EXPECT_EQ(traits.type_of(2).name, "pair<int, int>");
  EXPECT_EQ(traits.type_of(3).element, 0U);
  EXPECT_TRUE(traits_of_kernel("scale").parameters.empty());
}

}  // namespace
}  // namespace jx
