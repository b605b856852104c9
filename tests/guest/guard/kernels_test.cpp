// When a touch of memory that a kernel holds is certain.

#include <random>
#include <set>

#include "guest/guard/watched.hpp"

namespace jx {
namespace {

using Kernels = Watched;

TEST_F(Kernels, ItIsCertainIfTheBytesChangedBeforeTheRead) {
  const Buffer image = pinned(2, MemoryKind::Mapped);
  launch(image);
  image.gpu[9] = 1 << 24;
  EXPECT_EQ(image.cpu[9], 1 << 24);
  EXPECT_EQ(found(), kCertainRead);
}

TEST_F(Kernels, ItBecomesCertainIfTheyChangeAfterIt) {
  const Buffer image = pinned(2, MemoryKind::Mapped);
  launch(image);
  EXPECT_EQ(image.cpu[9], 0);
  EXPECT_EQ(found(), kPossibleRead);
  image.gpu[9] = 1;
  sync();
  EXPECT_EQ(found(), kCertainRead);
}

TEST_F(Kernels, NoOtherChangeCounts) {
  const Buffer image = pinned(1, MemoryKind::Mapped);
  launch(image);
  image.gpu[10] = 1;  // the next word
  EXPECT_EQ(image.cpu[9], 0);
  launch({});
  image.gpu[9] = 1;  // by a later kernel, which found the buffer through memory
  sync();
  EXPECT_EQ(found(), kPossibleRead);
}

TEST_F(Kernels, AMemcpyIsCertainExactlyWhereItsOwnBytesChange) {
  const Buffer image = pinned(4, MemoryKind::Mapped);
  std::vector<int> other(image.ints);
  std::mt19937 random(5);
  for (int round = 0; round < 200; ++round) {
    const std::size_t first = random() % image.ints;
    const std::size_t count = 1 + random() % (image.ints - first);
    const std::array<std::size_t, 5> places = {first - 1, first, first + count / 2,
                                               first + count - 1, first + count};
    const std::size_t changed = places.at(random() % places.size()) % image.ints;
    const bool changes_first = random() % 2 == 0;
    launch(image);
    if (changes_first) ++image.gpu[changed];
    copy_bytes(other.data(), image.data(first), count * sizeof(int));
    if (!changes_first) ++image.gpu[changed];
    sync();
    const bool is_copied = changed >= first && changed < first + count;
    ASSERT_EQ(found().back(), (is_copied ? kCertainRead : kPossibleRead)[0]) << round;
  }
}

TEST_F(Kernels, AStoreEndsThePagesComparisonAndThatIsCounted) {
  const Buffer image = pinned(1, MemoryKind::Mapped);
  launch(image);
  EXPECT_EQ(image.cpu[9], 0);
  image.cpu[100] = 1;
  image.gpu[9] = image.gpu[100] = 2;
  sync();
  EXPECT_EQ(found(), (Words{kPossibleRead[0], "possible host-write-in-flight"}));
  EXPECT_EQ(counted(Counted::Uncompared), 2U);
}

TEST_F(Kernels, InSharedMemoryNoChangeCounts) {
  const Buffer ring = map_pages(1);
  Allocation shared = allocation_of(ring, 0, ring.ints);
  shared.is_shared = true;
  allocate(shared);
  launch(ring);
  ring.gpu[0] = 1;
  EXPECT_EQ(ring.cpu[0], 1);
  EXPECT_EQ(found(), kPossibleRead);
}

// Kernels really write their own slot, some time before the host's wait for them returns.
TEST_F(Kernels, ASlotIsCertainOnlyIfItsOwnKernelIsUnfinished) {
  constexpr std::size_t kSlots = 3;
  const Buffer slots = pinned(kSlots, MemoryKind::Mapped);
  std::mt19937 random(3);
  std::vector<std::size_t> launched;
  std::size_t ran = 0;
  std::size_t waited = 0;
  std::set<std::uint32_t> racy_lines;
  const auto run_up_to = [&](std::size_t count) {
    for (; ran < count; ++ran) slots.gpu[launched[ran] * page_ints()] = static_cast<int>(ran) + 1;
  };
  for (int step = 0; step < 3000; ++step) {
    const std::size_t slot = random() % kSlots;
    const std::size_t some = std::min(launched.size(), waited + 1 + random() % 3);
    const auto action = random() % 6;
    if (action == 0) {
      launch(slots);
      launched.push_back(slot);
      order(CallKind::RecordEvent, kStream, 0x100 + launched.size());
    } else if (action <= 2) {
      run_up_to(some);
      if (action == 2) order(CallKind::SyncEvent, 0, 0x100 + (waited = some));
    } else {
      const std::uint32_t touch = next_line();
      const auto unfinished = launched.begin() + static_cast<std::ptrdiff_t>(waited);
      if (std::count(unfinished, launched.end(), slot) > 0) racy_lines.insert(touch);
      const int value = slots.cpu[slot * page_ints()];
      if (action == 3) slots.cpu[slot * page_ints()] = -value - 1;
    }
  }
  int certain = 0;
  for (const HazardSighting& sighting : sightings()) {
    if (sighting.doubt != Doubt::None) continue;
    ++certain;
    ASSERT_EQ(racy_lines.count(sighting.site), 1U);
  }
  EXPECT_GT(certain, 50);
}

TEST_F(Kernels, AnArraysHandleInAStructureIsCertainOnceTheKernelFaults) {
  allocate({{0x70000, 0x70001}, MemoryKind::Array, 0, kContext});
  enqueue({Operation::Kind::Kernel, 0, {{0x70000, false}}});
  EXPECT_EQ(found(), Words{"possible array-handle-as-pointer"});
  with_watcher([](Watcher& watcher) {
    watcher.report_gpu_fault({CallKind::SyncDevice, 1, kContext, 0, 0, 0, 1, 0, 0, 700}, false);
  });
  EXPECT_EQ(found(), (Words{"certain array-handle-as-pointer", "certain late-error"}));
}

}  // namespace
}  // namespace jx
