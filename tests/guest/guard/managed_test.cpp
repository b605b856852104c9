// The managed-memory rules of a board whose concurrentManagedAccess is 0.

#include <sys/mman.h>

#include <csignal>

#include "guest/guard/watched.hpp"

namespace jx {
namespace {

using Managed = Watched;

TEST_F(Managed, AnyKernelShutsTheCpuOutUnlessItIsAttachedToTheHost) {
  const Buffer global = pinned(1, MemoryKind::Managed);
  const Buffer hosts = pinned(1, MemoryKind::Managed);
  attach(hosts, Attachment::Host);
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
  attach(image, Attachment::Single);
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
