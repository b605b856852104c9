// What the CPU may and may not do with memory that a copy or a kernel holds.

#include <sys/mman.h>

#include <csignal>
#include <cstring>
#include <random>
#include <thread>

#include "guard/watched.hpp"

namespace jx {
namespace {

const Words kCertainRead = {"certain host-read-in-flight"};
const Words kPossibleRead = {"possible host-read-in-flight"};

using Copies = Watched;
using Kernels = Watched;
using Managed = Watched;

TEST_F(Copies, AnEarlyReadIsFoundWithBothLinesAndGoesThrough) {
  const Buffer mask = pinned(4);
  mask.gpu[5] = 7;
  const std::uint32_t copy = download(mask, 0, mask.ints);
  const std::uint32_t read = next_line();
  EXPECT_EQ(mask.cpu[5], 7);
  ASSERT_EQ(found(), kCertainRead);
  EXPECT_EQ(sightings()[0].site, read);
  EXPECT_EQ(sightings()[0].others.at(0).site, copy);
}

TEST_F(Copies, OnlyAWaitThatCoversItReleasesIt) {
  const Buffer mask = pinned(1);
  order(Call::RecordEvent, kStream, 0x100);
  download(mask, 0, 1);
  order(Call::SyncEvent, 0, 0x100);
  sync(kOtherStream);
  EXPECT_FALSE(is_readable(mask.address()));
  order(Call::RecordEvent, kStream, 0x100);
  order(Call::WaitEvent, kOtherStream, 0x100);
  sync(kOtherStream);
  EXPECT_TRUE(is_readable(mask.address()));
}

TEST_F(Copies, AnUploadsSourceMayBeReadAndNotWritten) {
  const Buffer staging = pinned(1);
  upload(staging, 0, 8);
  EXPECT_EQ(staging.cpu[0], 0);
  EXPECT_EQ(found(), Words());
  staging.cpu[0] = 3;
  EXPECT_EQ(found(), Words{"certain host-write-in-flight"});
  EXPECT_EQ(staging.gpu[0], 3);
}

TEST_F(Copies, ANeighbourIsNoFindingAndOpensThePageUntilTheNextHold) {
  const Buffer page = map_pages(1);
  allocate(allocation_of(page, 0, 1));
  allocate(allocation_of(page, 1, 1));
  download(page, 0, 1);
  page.cpu[1] = 4;
  page.cpu[100] = 4;
  EXPECT_EQ(found(), Words());
  EXPECT_GT(counted(Counted::SharedPages), 0U);
  download(page, 0, 1);
  EXPECT_EQ(page.cpu[0], 0);
  EXPECT_FALSE(found().empty());
}

// On x86-64, they start early only near the end of a page.
TEST_F(Copies, AStringBesideHeldBytesIsNeverCertain) {
  using Reader = void (*)(const char* text);
  static std::array<char, 32> scratch;
  static const void* volatile result = nullptr;
  const std::vector<Reader> readers = {
      [](const char* text) { result = text + std::strlen(text); },
      [](const char* text) { result = text + ::strnlen(text, 20); },
      [](const char* text) { result = std::strchr(text, 'm'); },
      [](const char* text) { result = std::strrchr(text, 'm'); },
      [](const char* text) { result = std::memchr(text, 'm', 12); },
      [](const char* text) { result = std::strstr(text, "am"); },
      [](const char* text) { result = text + std::strspn(text, "ac"); },
      [](const char* text) { result = std::strcmp(text, "camera") == 0 ? text : nullptr; },
      [](const char* text) { result = ::strcasecmp(text, "camera") == 0 ? text : nullptr; },
      [](const char* text) { result = ::stpncpy(scratch.data(), text, 20); },
      [](const char* text) { std::snprintf(scratch.data(), scratch.size(), "[%.9s]", text); }};
  const Buffer page = pinned(1);
  for (const std::size_t held : {page.ints - 4, page.ints - 8, page.ints - 16}) {
    std::memcpy(&page.gpu[held + 1], "camera", 7);
    for (const Reader reader : readers) {
      download(page, 0, held + 1);
      reader(static_cast<const char*>(page.data(held + 1)));
      EXPECT_NE(result, nullptr);
      sync();
    }
  }
  EXPECT_FALSE(found().empty());
  for (const std::string& words : found()) ASSERT_EQ(words, kPossibleRead[0]);
}

TEST_F(Copies, AStringWellInsideThemIsCertainAndSoIsASmallMemcpy) {
  const Buffer page = pinned(1);
  std::size_t (*volatile length_of)(const char*) = std::strlen;
  void* (*volatile copy)(void*, const void*, std::size_t) = std::memcpy;
  int value = 0;
  download(page, 0, 200);
  EXPECT_EQ(length_of(static_cast<const char*>(page.data())), 0U);
  sync();
  download(page, 0, 1);
  copy(&value, page.data(), sizeof value);
  EXPECT_EQ(found(), Words(2, kCertainRead[0]));
}

TEST_F(Copies, OneThatIsOnlyPartlyDescribedIsCountedAsNotChecked) {
  Operation copy{Operation::Kind::Copy};
  enqueue(copy);
  copy.is_partial = true;
  enqueue(copy);
  EXPECT_EQ(counted(Counted::UnreadWork), 1U);
}

TEST_F(Copies, TheEdgePagesOfRegisteredMemoryAreLeftAlone) {
  const Buffer heap = map_pages(3);
  Allocation registered = allocation_of(heap, 4, 2 * page_ints());
  registered.registered = true;
  allocate(registered);
  download(heap, 4, 2 * page_ints());
  EXPECT_TRUE(is_readable(heap.address(4)) && is_readable(heap.address(2 * page_ints())));
  EXPECT_FALSE(is_readable(heap.address(page_ints())));
  EXPECT_EQ(counted(Counted::EdgePages), 1U);
}

TEST_F(Copies, ASweepCountsOnceForEachHold) {
  const Buffer mask = pinned(64);
  const Origin origin{next_line(), kContext, kStream};
  const Operations copy = {{Operation::Kind::Copy, 0, {}, {}, {mask.address(), mask.ints * 4}}};
  next_line();
  for (int frame = 0; frame < 3; ++frame) {
    with_watcher([&](Watcher& watcher) { watcher.enqueue(origin, copy, {}); });
    for (std::size_t i = 0; i < mask.ints; i += 64) EXPECT_EQ(mask.cpu[i], 0);
  }
  ASSERT_EQ(found(), kCertainRead);
  EXPECT_EQ(sightings()[0].count, 3U);
}

TEST_F(Copies, AFreeInBetweenLeavesDoubt) {
  const Buffer mask = pinned(1);
  download(mask, 0, 1);
  with_watcher([](Watcher& watcher) { watcher.may_have_waited(); });
  EXPECT_EQ(mask.cpu[0], 0);
  EXPECT_EQ(found(), kPossibleRead);
}

// With a watcher of its own, since the doubt lasts as long as one does.
TEST_F(Copies, OrderingThatWeDoNotFollowLeavesDoubtAboutWhatItCouldOrder) {
  struct Last : Publisher {
    void publish(const std::vector<HazardSighting>& some,
                 const std::vector<Count>& /*counts*/) override {
      for (const HazardSighting& sighting : some) doubts[sighting.kind] = sighting.doubt;
    }
    std::map<HazardKind, Doubt> doubts;
  };
  for (const bool host_too : {false, true}) {
    Last last;
    Watcher watcher(false, last);
    const Buffer mask = map_pages(1);
    const Allocation buffer = allocation_of(mask, 0, 1);
    watcher.allocate(buffer);
    watcher.judge().note_unseen_ordering(host_too);
    for (const Id stream : {kStream, kOtherStream}) {
      watcher.know_stream({0, kContext, stream}, StreamKind::NonBlocking);
      watcher.enqueue({1, kContext, stream},
                      {{Operation::Kind::Copy, 0, {}, {}, {mask.address(), 4}}}, {});
    }
    const Touch read{&buffer, buffer.range, false, 2};
    watcher.judge().judge_touch(read, watcher.hazards_of(read, watcher.serial()));
    EXPECT_EQ(last.doubts.at(HazardKind::UnorderedStreams), Doubt::OrderedUnseen);
    EXPECT_EQ(last.doubts.at(HazardKind::HostReadInFlight),
              host_too ? Doubt::OrderedUnseen : Doubt::None);
  }
}

TEST_F(Copies, TheDriversOwnAccessIsNoFinding) {
  const Buffer mask = pinned(1);
  download(mask, 0, 1);
  set_inside_driver(true);
  mask.cpu[0] = 1;
  set_inside_driver(false);
  EXPECT_EQ(found(), Words());
}

TEST_F(Copies, AHostFunctionWaitsForWhatCameBeforeAndHoldsBackWhatComesAfter) {
  const Buffer mask = pinned(1);
  download(mask, 0, 1);
  const Id number = with_watcher([](Watcher& w) {
    return w.add_host_function({0, kContext, kStream});
  });
  download(mask, 0, 1);
  with_watcher([&](Watcher& watcher) { watcher.begin_host_function(number); });
  mask.cpu[0] = 1;
  with_watcher([&](Watcher& watcher) { watcher.end_host_function(number); });
  EXPECT_EQ(found(), Words());
  EXPECT_EQ(mask.cpu[0], 1);
  EXPECT_EQ(found(), kCertainRead);
}

TEST_F(Copies, AHostFunctionThatHasNotStartedMayBeAGate) {
  const Buffer staging = pinned(1);
  const Id gate = with_watcher([](Watcher& w) {
    return w.add_host_function({0, kContext, kStream});
  });
  upload(staging, 0, 1);
  staging.cpu[0] = 1;
  with_watcher([&](Watcher& watcher) { watcher.end_host_function(gate); });
  EXPECT_EQ(found(), Words{"possible host-write-in-flight"});
}

TEST_F(Copies, TwoStreamsClashExactlyWhereTheirRowsShareAByte) {
  const Buffer image = pinned(1);
  std::mt19937 random(2);
  for (int round = 0; round < 400; ++round) {
    std::array<int, 512> users = {};
    const std::size_t before = found().size();
    for (const Id stream : {kStream, kOtherStream}) {
      const std::size_t x = random() % 60;
      const std::size_t width = 1 + random() % 6;
      const CopyEnd rows{image.address() + x, width, 1 + random() % 6, width + random() % 20};
      for (std::size_t i = 0; i < rows.rows * width; ++i)
        ++users.at(x + i / width * rows.pitch + i % width);
      enqueue({Operation::Kind::Copy, 0, {}, {}, rows}, stream);
    }
    ASSERT_EQ(found().size() > before, std::count(users.begin(), users.end(), 2) > 0) << round;
    order(Call::SyncDevice, 0);
  }
}

TEST_F(Copies, ManyThreadsThatReadAreNeverTakenForWriters) {
  const Buffer mask = pinned(16);
  std::atomic<bool> done{false};
  std::vector<std::thread> readers(4);
  for (std::thread& reader : readers) {
    reader = std::thread([&] {
      next_line();
      while (!done) {
        for (std::size_t i = 0; i < mask.ints; i += page_ints()) ASSERT_EQ(mask.cpu[i], 0);
        std::this_thread::yield();
      }
    });
  }
  for (int frame = 0; frame < 200 || found().empty(); ++frame) {
    download(mask, 0, mask.ints);
    ::usleep(100);
    upload(mask, 0, mask.ints);
    sync();
  }
  done = true;
  for (std::thread& reader : readers) reader.join();
  for (const std::string& words : found()) ASSERT_EQ(words, kCertainRead[0]);
}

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
      order(Call::RecordEvent, kStream, 0x100 + launched.size());
    } else if (action <= 2) {
      run_up_to(some);
      if (action == 2) order(Call::SyncEvent, 0, 0x100 + (waited = some));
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
  allocate({{0x70000, 0x70001}, MemoryKind::Array, {0, kContext}});
  enqueue({Operation::Kind::Kernel, 0, {{0x70000, false}}});
  EXPECT_EQ(found(), Words{"possible array-handle-as-pointer"});
  with_watcher([](Watcher& watcher) { watcher.report_gpu_fault({1, kContext}, 0, 700, false); });
  EXPECT_EQ(found(), (Words{"certain array-handle-as-pointer", "certain late-error"}));
}

TEST_F(Managed, AnyKernelShutsTheCpuOutUnlessItIsAttachedToTheHost) {
  const Buffer global = pinned(1, MemoryKind::Managed);
  const Buffer hosts = pinned(1, MemoryKind::Managed);
  with_watcher([&](Watcher& w) {
    w.attach({1, kContext, kStream}, 0, hosts.address(), Attachment::Host);
  });
  sync();
  launch({});
  hosts.cpu[0] = 1;
  EXPECT_EQ(found(), Words());
  global.cpu[0] = 1;
  EXPECT_EQ(found(), Words{"certain managed-touched-while-busy"});
  sync();
  launch(hosts);
  EXPECT_EQ(found().at(1), "possible host-attached-used-by-gpu");
  hosts.gpu[500] = 1;
  sync();
  EXPECT_EQ(found().at(1), "certain host-attached-used-by-gpu");
}

TEST_F(Managed, OnlyTheStreamThatItIsAttachedToMayUseIt) {
  const Buffer image = pinned(1, MemoryKind::Managed);
  with_watcher([&](Watcher& w) {
    w.attach({1, kContext, kStream}, 0, image.address(), Attachment::Single);
  });
  sync();
  const Operation kernel{Operation::Kind::Kernel, 0, {{image.address(), true}}};
  enqueue(kernel, kStream);
  sync();
  EXPECT_EQ(found(), Words());
  enqueue(kernel, kOtherStream);
  EXPECT_EQ(found(), Words{"certain attached-to-another-stream"});
}

TEST_F(Managed, TheDriversPagesAreNeverChangedAndItsFaultIsExplainedAndPassedOn) {
  static Buffer image;
  static int passed_on = 0;
  image = map_pages(1);
  Allocation allocation = allocation_of(image, 0, image.ints, MemoryKind::Managed);
  allocation.pages = Allocation::Pages::Drivers;
  allocate(allocation);
  launch(image);
  EXPECT_TRUE(is_readable(image.address()));
  ::mprotect(image.data(), page_bytes(), PROT_NONE);
  const auto before = std::signal(SIGSEGV, [](int /*signal*/) {
    ++passed_on;
    ::mprotect(image.data(), page_bytes(), PROT_READ);
  });
  EXPECT_EQ(image.cpu[0], 0);
  std::signal(SIGSEGV, before);
  EXPECT_EQ(passed_on, 1);
  EXPECT_EQ(found(), Words{"certain managed-touched-while-busy"});
}

}  // namespace
}  // namespace jx
