#include "core/graph/run_graph.hpp"

#include <gtest/gtest.h>

#include <random>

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

TEST(Rules, ASearchFindsTheHoldsThatAScanOfAllWould) {
  RunGraph graph(traits_of(Target::Discrete));
  std::mt19937 random(4);
  const auto any_access = [&] {
    return Access{kBuffer + random() % 2, random() % 300, random() % (2U << random() % 8),
                  random() % 2 == 0};
  };
  std::vector<Call> held;
  for (std::uint32_t site = 1; site < 2000; ++site) {
    Call call = using_bytes(CallKind::Launch, site, any_access());
    call.stream = kStream + random() % 3;
    graph.add(call);
    held.push_back(call);
    if (random() % 20 == 0) {
      graph.add({CallKind::SyncStream, 0, 1, call.stream});
      const auto is_over = [&](const Call& other) { return other.stream == call.stream; };
      held.erase(std::remove_if(held.begin(), held.end(), is_over), held.end());
    }
    const Access touch = any_access();
    std::vector<std::uint32_t> scanned;
    for (const Call& other : held) {
      if (other.accesses[0].conflicts_with(touch)) scanned.push_back(other.site);
    }
    std::vector<std::uint32_t> found;
    for (const Hazard& hazard : graph.add(using_bytes(CallKind::HostAccess, 0, touch)).hazards)
      found.push_back(hazard.earlier.by.site);
    ASSERT_EQ(found, scanned) << site;
  }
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
