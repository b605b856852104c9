#include "core/graph/rules.hpp"

#include <gtest/gtest.h>

#include "core/model/target.hpp"

namespace jx {
namespace {

constexpr Id kStream = 1;
constexpr Id kBuffer = 1;

Record launch(Id site) {
  return {Call::Launch, site, 0, kStream, 0, 0, {{kBuffer, 16, 4, true}}};
}

TEST(Rules, AHoldIsGainedAtTheLaunchAndReleasedAtTheSync) {
  Rules rules(traits_of(Target::Discrete));
  const Effects launched = rules.apply(launch(7));
  ASSERT_EQ(launched.gained.size(), 2U);
  EXPECT_EQ(launched.gained[0].access.offset, 16U);
  const auto reads = [&](std::uint64_t offset) {
    return rules.apply({Call::HostAccess, 8, 0, 0, 0, 0, {{kBuffer, offset, 4}}}).hazards.size();
  };
  EXPECT_EQ(reads(12), 0U);
  EXPECT_EQ(reads(13), 1U);
  EXPECT_EQ(reads(20), 0U);
  EXPECT_TRUE(rules.apply({Call::SyncStream, 9, 0, kStream + 1}).released.empty());
  EXPECT_EQ(rules.apply({Call::SyncStream, 9, 0, kStream}).released.size(), 2U);
  EXPECT_EQ(reads(16), 0U);
}

TEST(Rules, ALoopThatNeverWaitsHoldsNoMoreThanOnePass) {
  Rules rules(traits_of(Target::Nano));
  for (Id i = 0; i < 10000; ++i) rules.apply(launch(1 + i % 3));
  EXPECT_EQ(rules.holds().on(kBuffer).size(), 3U);
  EXPECT_EQ(rules.holds().running_kernels().size(), 3U);
}

TEST(Rules, WhichCopiesBlock) {
  using Memory = MemoryKind;
  EXPECT_EQ(wait_of_copy(Memory::Device, Memory::Pinned, true), CopyWait::Completion);
  EXPECT_EQ(wait_of_copy(Memory::Device, Memory::Pinned, false), CopyWait::Nothing);
  EXPECT_EQ(wait_of_copy(Memory::Device, Memory::Pageable, false), CopyWait::Completion);
  EXPECT_EQ(wait_of_copy(Memory::Pageable, Memory::Device, true), CopyWait::StreamThenStaging);
  EXPECT_EQ(wait_of_copy(Memory::Pageable, Memory::Device, false), CopyWait::Staging);
  EXPECT_EQ(wait_of_copy(Memory::Pinned, Memory::Device, true), CopyWait::Completion);
  EXPECT_EQ(wait_of_copy(Memory::Pinned, Memory::Mapped, false), CopyWait::Completion);
  EXPECT_EQ(wait_of_copy(Memory::Device, Memory::Array, true), CopyWait::Nothing);
}

}  // namespace
}  // namespace jx
