// What the CPU may and may not do with memory that a copy holds.

#include <cstring>
#include <random>
#include <thread>

#include "guest/guard/watched.hpp"

namespace jx {
namespace {

using Copies = Watched;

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
  order(CallKind::RecordEvent, kStream, 0x100);
  download(mask, 0, mask.ints);
  order(CallKind::SyncEvent, 0, 0x100);
  sync(kOtherStream);
  EXPECT_FALSE(is_readable(mask.address()));
  order(CallKind::RecordEvent, kStream, 0x100);
  order(CallKind::WaitEvent, kOtherStream, 0x100);
  sync(kOtherStream);
  EXPECT_TRUE(is_readable(mask.address()));
}

TEST_F(Copies, AnUploadsSourceMayBeReadAndNotWritten) {
  const Buffer staging = pinned(1);
  upload(staging, 0, staging.ints);
  EXPECT_EQ(staging.cpu[0], 0);
  EXPECT_EQ(found(), Words());
  staging.cpu[0] = 3;
  EXPECT_EQ(found(), Words{"certain host-write-in-flight"});
  EXPECT_EQ(staging.gpu[0], 3);
}

TEST_F(Copies, APageIsProtectedOnlyWhileEveryAllocatedByteOnItIsHeld) {
  const Buffer page = map_pages(1);
  allocate(allocation_of(page, 0, 2));
  allocate(allocation_of(page, 2, 1));
  download(page, 0, 1);
  download(page, 2, 1, kOtherStream);
  EXPECT_TRUE(is_readable(page.address()));
  EXPECT_EQ(counted(Counted::PartlyHeldPages), 2U);
  download(page, 1, 1);
  EXPECT_FALSE(is_readable(page.address()));
  sync(kOtherStream);
  EXPECT_TRUE(is_readable(page.address()));
  with_watcher([&](Watcher& watcher) { watcher.free(page.address(2)); });
  EXPECT_FALSE(is_readable(page.address()));
  allocate(allocation_of(page, 8, 1));
  EXPECT_TRUE(is_readable(page.address()));
}

TEST_F(Copies, AHeaderBesideThePixelsStaysOpenToACopyAndToAKernel) {
  const Buffer slot = pinned(3);
  const Address pixels = slot.address(16);
  for (const Operation& work :
       {Operation{Operation::Kind::Copy, 0, {}, {}, {pixels, 2 * page_bytes()}},
        Operation{Operation::Kind::Kernel, 0, {{pixels, true}}}}) {
    enqueue(work);
    EXPECT_TRUE(is_readable(slot.address()));
    EXPECT_FALSE(is_readable(slot.address(page_ints())));
    EXPECT_EQ(is_readable(slot.address(2 * page_ints())), work.kind == Operation::Kind::Copy);
    sync();
  }
}

TEST_F(Copies, ATensorOfThreeNumbersIsGuardedInABlockForFour) {
  const Buffer page = map_pages(1);
  Allocation block = allocation_of(page, 0, 4);
  block.is_rounded_up = true;
  allocate(block);
  download(page, 0, 3);
  EXPECT_EQ(page.cpu[2], 0);
  EXPECT_EQ(found(), kCertainRead);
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
  const Buffer page = map_pages(1);
  Allocation block = allocation_of(page, 0, page.ints);
  block.is_rounded_up = true;
  allocate(block);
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
  int value = 0;
  download(page, 0, page.ints);
  EXPECT_EQ(length_of(static_cast<const char*>(page.data())), 0U);
  const Buffer result = map_pages(1);
  allocate(allocation_of(result, 0, 1));
  download(result, 0, 1);
  copy_bytes(&value, result.data(), sizeof value);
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
  const Call origin{CallKind::Launch, next_line(), kContext, kStream};
  const Operations copy = {{Operation::Kind::Copy, 0, {}, {}, {mask.address(), mask.ints * 4}}};
  next_line();
  for (int frame = 0; frame < 3; ++frame) {
    with_watcher([&](Watcher& watcher) { watcher.enqueue(origin, copy, {}); });
    for (std::size_t i = 0; i < mask.ints; i += 64) EXPECT_EQ(mask.cpu[i], 0);
  }
  ASSERT_EQ(found(), kCertainRead);
  EXPECT_EQ(sightings()[0].count, 3U);
}

TEST_F(Copies, AHelperThreadsSweepLeavesTheRestToItsCaller) {
  const Buffer mask = pinned(16);
  download(mask, 0, mask.ints);
  std::thread([&] {
    become_helper_thread();
    next_line();
    for (std::size_t page = 0; page < 8; ++page) EXPECT_EQ(mask.cpu[page * page_ints()], 0);
  }).join();
  const std::uint32_t caller = next_line();
  EXPECT_EQ(mask.cpu[8 * page_ints()], 0);
  EXPECT_EQ(sightings().back().site, caller);
}

TEST_F(Copies, AMemcpyIsJudgedByAllOfItsBytes) {
  const Buffer pages = pinned(2);
  std::vector<int> other(pages.ints);
  download(pages, page_ints(), page_ints());
  copy_bytes(other.data(), pages.data(), page_bytes());
  EXPECT_EQ(found(), Words());
  copy_bytes(other.data(), pages.data(), page_bytes() + sizeof(int));
  EXPECT_EQ(found(), kCertainRead);
  sync();
  upload(pages, page_ints(), page_ints());
  copy_bytes(pages.data(), other.data(), page_bytes() + sizeof(int));
  EXPECT_EQ(found(), (Words{kCertainRead[0], "certain host-write-in-flight"}));
}

TEST_F(Copies, HoldsInTooManyPlacesAreCountedAndLeaveTheProgramItsMappings) {
  constexpr std::size_t kGuarded = PageGuard::kMostEdges / 2;
  const Buffer ring = pinned(2 * (kGuarded + 10));
  const auto slot = [](std::size_t number) { return 2 * number * page_ints(); };
  for (std::size_t i = 0; i < kGuarded + 10; ++i) download(ring, slot(i), page_ints());
  EXPECT_FALSE(is_readable(ring.address(slot(kGuarded - 1))));
  EXPECT_TRUE(is_readable(ring.address(slot(kGuarded))));
  EXPECT_EQ(counted(Counted::Refusals), 10U);
  sync();
  download(ring, slot(kGuarded), page_ints());
  EXPECT_FALSE(is_readable(ring.address(slot(kGuarded))));
}

TEST_F(Copies, AFreeInBetweenLeavesDoubt) {
  const Buffer mask = pinned(1);
  download(mask, 0, mask.ints);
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
      watcher.order({CallKind::CreateStream, 0, kContext, stream, 0, call_flag::kNonBlocking});
      watcher.enqueue({CallKind::Copy, 1, kContext, stream},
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
  download(mask, 0, mask.ints);
  set_inside_driver(true);
  mask.cpu[0] = 1;
  set_inside_driver(false);
  EXPECT_EQ(found(), Words());
}

TEST_F(Copies, AHostFunctionWaitsForWhatCameBeforeAndHoldsBackWhatComesAfter) {
  const Buffer mask = pinned(1);
  download(mask, 0, mask.ints);
  const Id number = with_watcher([](Watcher& w) {
    return w.add_host_function({CallKind::HostFunction, 0, kContext, kStream});
  });
  download(mask, 0, mask.ints);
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
    return w.add_host_function({CallKind::HostFunction, 0, kContext, kStream});
  });
  upload(staging, 0, staging.ints);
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
    order(CallKind::SyncDevice, 0);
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

}  // namespace
}  // namespace jx
