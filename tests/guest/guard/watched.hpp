#pragma once

#include <gtest/gtest.h>

#include <cstring>

#include "guest/watch/session.hpp"

namespace jx {

/// Memory for a test. `gpu` is a second mapping of it, which no guard protects.
struct Buffer {
  volatile int* cpu = nullptr;
  int* gpu = nullptr;
  std::size_t ints = 0;

  Address address(std::size_t index = 0) const { return address_of(cpu + index); }
  void* data(std::size_t index = 0) const { return pointer_to(address(index)); }
};

/// A real session and real pages, with the test making the calls that CUDA would.
class Watched : public testing::Test {
 protected:
  static constexpr std::uint32_t kContext = 1;
  static constexpr Id kStream = 0x2000;
  static constexpr Id kOtherStream = 0x3000;

  Watched();
  ~Watched() override;

  static std::size_t page_ints() { return page_bytes() / sizeof(int); }

  /// Pages that are in no allocation yet.
  static Buffer map_pages(std::size_t pages);

  static void allocate(const Allocation& allocation);
  static Allocation allocation_of(const Buffer& buffer, std::size_t first, std::size_t ints,
                                  MemoryKind memory = MemoryKind::Pinned);
  static Buffer pinned(std::size_t pages, MemoryKind memory = MemoryKind::Pinned);

  /// Gives a new site to what this thread does from here on, and returns it.
  static std::uint32_t next_line();

  static void become_helper_thread();

  // Each returns its own site.
  static std::uint32_t enqueue(const Operation& operation, Id stream = kStream);
  static std::uint32_t download(const Buffer& to, std::size_t first, std::size_t ints,
                                Id stream = kStream);
  static std::uint32_t upload(const Buffer& from, std::size_t first, std::size_t ints);
  static std::uint32_t launch(const Buffer& buffer, Id stream = kStream);

  static void attach(const Buffer& buffer, Attachment attachment);
  static void order(CallKind kind, Id stream, Id event = 0);
  static void sync(Id stream = kStream) { order(CallKind::SyncStream, stream); }

  template <class Use>
  static auto with_watcher(Use use) {
    const InGuestCode in_guest_code;
    return use(*Session::current()->lock());
  }

  /// What has been published since the test began.
  static std::vector<HazardSighting> sightings();

  /// The same in words: "certain host-read-in-flight".
  static std::vector<std::string> found();

  static std::uint64_t counted(Counted kind);

  /// By a system call that goes round the shim.
  static bool is_readable(Address address);
};

/// The compiler cannot put this in line.
inline void* (*volatile const copy_bytes)(void*, const void*, std::size_t) = std::memcpy;

using Words = std::vector<std::string>;

inline const Words kCertainRead = {"certain host-read-in-flight"};
inline const Words kPossibleRead = {"possible host-read-in-flight"};

}  // namespace jx
