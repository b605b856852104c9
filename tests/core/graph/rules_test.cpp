#include "core/graph/run_graph.hpp"

#include <gtest/gtest.h>

#include "core/model/target.hpp"

namespace jx {
namespace {

constexpr Id kStream = 4;
constexpr Id kBuffer = 1;

Call using_bytes(CallKind kind, std::uint32_t site, const Access& access) {
  Call call{kind, site, 1, kStream};
  call.accesses = {access};
  return call;
}

Call launch(std::uint32_t site) {
  return using_bytes(CallKind::Launch, site, {kBuffer, 16, 4, true});
}

TEST(Rules, AHoldIsGainedAtTheLaunchAndReleasedAtTheSync) {
  RunGraph graph(traits_of(Target::Discrete));
  const Effects launched = graph.add(launch(7));
  ASSERT_EQ(launched.gained.size(), 2U);
  EXPECT_EQ(launched.gained[0].access.offset, 16U);
  const auto reads = [&](std::uint64_t offset) {
    return graph.add(using_bytes(CallKind::HostAccess, 8, {kBuffer, offset, 4})).hazards.size();
  };
  EXPECT_EQ(reads(12), 0U);
  EXPECT_EQ(reads(13), 1U);
  EXPECT_EQ(reads(20), 0U);
  EXPECT_TRUE(graph.add({CallKind::SyncStream, 9, 0, kStream + 4}).released.empty());
  EXPECT_EQ(graph.add({CallKind::SyncStream, 9, 0, kStream}).released.size(), 2U);
  EXPECT_EQ(reads(16), 0U);
}

TEST(Rules, ALoopThatNeverWaitsHoldsNoMoreThanOnePass) {
  RunGraph graph(traits_of(Target::Nano));
  for (std::uint32_t i = 0; i < 10000; ++i) graph.add(launch(1 + i % 3));
  EXPECT_EQ(graph.rules().holds().on(kBuffer).size(), 3U);
  EXPECT_EQ(graph.rules().holds().running_kernels().size(), 3U);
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
