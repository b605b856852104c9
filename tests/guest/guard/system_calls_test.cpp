// Every function that the shim wraps, on memory that a copy holds.

#include <dlfcn.h>
#include <fcntl.h>
#include <semaphore.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <cstdio>
#include <thread>

#include "guest/guard/watched.hpp"

namespace jx {
namespace {

/// By name, as the loader finds it, so that no header turns it into another.
template <class... Arguments>
long call_named(const std::string& name, Arguments... arguments) {
  return reinterpret_cast<long (*)(Arguments...)>(::dlsym(RTLD_DEFAULT, name.c_str()))(
      arguments...);
}

/// Has `name` move `bytes` at `data`, and returns how many it did.
class Mover {
 public:
  Mover(void* data, std::size_t bytes) : data_(data), bytes_(bytes) {
    ::socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets_.data());
    const std::string content(bytes, 'x');
    EXPECT_EQ(::send(sockets_[1], content.data(), bytes, 0), static_cast<ssize_t>(bytes));
    std::setvbuf(file_, nullptr, _IONBF, 0);
    EXPECT_EQ(::pwrite(::fileno(file_), content.data(), bytes, 0), static_cast<ssize_t>(bytes));
    message_.msg_hdr.msg_iov = parts_.data();
    message_.msg_hdr.msg_iovlen = parts_.size();
  }
  Mover(const Mover&) = delete;
  Mover& operator=(const Mover&) = delete;

  ~Mover() {
    std::fclose(file_);
    for (const int socket : sockets_) ::close(socket);
  }

  // Every argument is an integer or a pointer, and those that a function lacks are ignored.
  long move(const std::string& name) {
    const auto has = [&](const char* part) { return name.find(part) != std::string::npos; };
    const long fd = has("send") || has("recv") ? sockets_[0] : ::fileno(file_);
    const long none = 0;
    if (has("mmsg"))
      return static_cast<int>(call_named(name, fd, &message_, 1L, none, none)) == 1
                 ? static_cast<long>(message_.msg_len)
                 : -1L;
    if (has("msg")) return call_named(name, fd, &message_.msg_hdr, none);
    if (has("readv") || has("writev")) return call_named(name, fd, parts_.data(), 2L, none, none);
    if (has("__fread")) return call_named(name, data_, bytes_, 1L, bytes_, file_);
    if (has("fread") || has("fwrite")) return call_named(name, data_, 1L, bytes_, file_);
    if (has("__pread")) return call_named(name, fd, data_, bytes_, none, bytes_);
    return call_named(name, fd, data_, bytes_, has("_chk") ? bytes_ : 0, none, none, none);
  }

 private:
  void* data_;
  std::size_t bytes_;
  std::array<int, 2> sockets_ = {};
  FILE* file_ = std::tmpfile();
  std::array<iovec, 2> parts_ = {{{data_, 8}, {static_cast<char*>(data_) + 8, bytes_ - 8}}};
  mmsghdr message_ = {};
};

class SystemCalls : public Watched {
 protected:
  static void expect_found(const char* name, const std::string& finding) {
    SCOPED_TRACE(name);
    const std::size_t before = found().size();
    const Buffer mask = pinned(2);
    const std::size_t bytes = page_bytes() + 100;
    Mover mover(mask.data(), bytes);
    download(mask, 0, mask.ints);
    next_line();
    const long moved = mover.move(name);
    if (moved < 0 && (errno == ENOSYS || errno == EOPNOTSUPP)) return;  // under an emulator
    EXPECT_EQ(moved, static_cast<long>(bytes));
    ASSERT_EQ(found().size(), before + 1);
    EXPECT_EQ(found().back(), finding);
    EXPECT_FALSE(is_readable(mask.address()));
    sync();
  }
};

TEST_F(SystemCalls, EverySendIsAFindingAndSucceeds) {
  for (const char* name :
       {"write", "pwrite", "pwrite64", "writev", "pwritev", "pwritev64", "pwritev2", "pwritev64v2",
        "send", "sendto", "sendmsg", "sendmmsg", "fwrite", "fwrite_unlocked"}) {
    expect_found(name, "certain host-read-in-flight");
  }
}

TEST_F(SystemCalls, EveryReceiveIsAFindingAndSucceeds) {
  for (const char* name : {"read",           "pread",          "pread64",
                           "readv",          "preadv",         "preadv64",
                           "preadv2",        "preadv64v2",     "__read_chk",
                           "__pread_chk",    "__pread64_chk",  "recv",
                           "recvfrom",       "recvmsg",        "recvmmsg",
                           "__recv_chk",     "__recvfrom_chk", "fread",
                           "fread_unlocked", "__fread_chk",    "__fread_unlocked_chk"}) {
    expect_found(name, "certain host-write-in-flight");
  }
}

TEST_F(SystemCalls, BytesBesideTheHeldOnesAndAnUploadsSourceAreNoFinding) {
  const Buffer mask = pinned(1);
  download(mask, 0, 4);
  upload(mask, 100, 100);
  EXPECT_EQ(Mover(mask.data(4), 64).move("read"), 64);
  EXPECT_EQ(Mover(mask.data(100), 64).move("sendto"), 64);
  EXPECT_EQ(found(), Words());
}

TEST_F(SystemCalls, AReceiveIsJudgedByWhatItGotAndKeepsItsPagesWhileItBlocks) {
  const Buffer ring = pinned(2);
  const Address second_page = ring.address(page_ints());
  std::array<int, 2> pipe = {};
  ASSERT_EQ(::pipe(pipe.data()), 0);
  download(ring, page_ints(), page_ints());
  std::thread receiver([&] { EXPECT_EQ(::read(pipe[0], ring.data(), 2 * page_bytes()), 4); });
  while (!is_readable(second_page)) ::usleep(100);
  download(ring, page_ints(), page_ints());
  EXPECT_EQ(::write(pipe[1], "abcd", 4), 4);
  receiver.join();
  EXPECT_EQ(found(), Words());
  EXPECT_FALSE(is_readable(second_page));
}

TEST_F(SystemCalls, EachOfManyMessagesIsJudgedByItsOwnLength) {
  const Buffer ring = pinned(1);
  std::array<int, 2> sockets = {};
  ASSERT_EQ(::socketpair(AF_UNIX, SOCK_DGRAM, 0, sockets.data()), 0);
  std::array<char, 12> header = {};
  std::array<iovec, 3> parts = {
      {{ring.data(), 64}, {header.data(), header.size()}, {ring.data(100), 64}}};
  std::array<mmsghdr, 2> messages = {};
  for (std::size_t i = 0; i < messages.size(); ++i) {
    messages.at(i).msg_hdr.msg_iov = &parts.at(i);
    messages.at(i).msg_hdr.msg_iovlen = i + 1;
  }
  upload(ring, 0, ring.ints);
  for (const std::size_t bytes : {header.size(), header.size() + 1}) {
    EXPECT_EQ(found(), Words());
    ASSERT_EQ(::send(sockets[1], "", 0, 0), 0);
    ASSERT_GT(::send(sockets[1], "thirteen bytes", bytes, 0), 0);
    ASSERT_EQ(::recvmmsg(sockets[0], messages.data(), 2, 0, nullptr), 2);
  }
  EXPECT_EQ(found(), Words{"certain host-write-in-flight"});
  for (const int socket : sockets) ::close(socket);
}

TEST_F(SystemCalls, FreadIsJudgedByThePartOfAnItemThatItGot) {
  const Buffer staging = pinned(1);
  FILE* file = std::tmpfile();
  std::fputs("one item and a part", file);
  std::rewind(file);
  upload(staging, 4, 1);
  EXPECT_EQ(std::fread(staging.data(), 16, 2, file), 1U);
  EXPECT_EQ(found(), Words{"certain host-write-in-flight"});
  std::fclose(file);
}

TEST_F(SystemCalls, AllThatWasSentIsComparedWithWhatAKernelWritesLater) {
  const Buffer image = pinned((std::size_t{2} << 20U) / page_bytes(), MemoryKind::Mapped);
  FILE* file = std::tmpfile();
  launch(image);
  EXPECT_EQ(std::fwrite(image.data(), sizeof(int), image.ints, file), image.ints);
  image.gpu[image.ints - 1] = 1;
  sync();
  EXPECT_EQ(found(), Words{"certain host-read-in-flight"});
  std::fclose(file);
}

TEST_F(SystemCalls, ASemaphoreInAKernelsBufferKeepsItsPageOpenWhileAThreadSleepsOnIt) {
  const Buffer ring = pinned(1);
  auto* ready = static_cast<sem_t*>(ring.data());
  ASSERT_EQ(::sem_init(ready, 1, 0), 0);
  launch(ring);
  std::thread consumer([&] { EXPECT_EQ(::sem_wait(ready), 0); });
  while (!is_readable(ring.address())) ::usleep(100);
  launch(ring);
  EXPECT_TRUE(is_readable(ring.address()));
  EXPECT_GT(counted(Counted::SharedPages), 0U);
  EXPECT_EQ(::sem_post(ready), 0);
  consumer.join();
  EXPECT_EQ(found(), Words());
}

TEST_F(SystemCalls, AThreadCanBeCancelledInsideOne) {
  if (std::getenv("JX_SANITIZED") != nullptr) GTEST_SKIP() << "its loan is leaked, on purpose";
  static Buffer ring;
  static std::array<int, 2> pipe = {};
  ring = pinned(1);
  ASSERT_EQ(::pipe(pipe.data()), 0);
  download(ring, 100, 4);
  pthread_t thread{};
  ::pthread_create(
      &thread, nullptr,
      [](void* nothing) { return ::read(pipe[0], ring.data(), 4) < 0 ? nothing : nullptr; },
      nullptr);
  while (!is_readable(ring.address())) ::usleep(100);
  ::pthread_cancel(thread);
  void* result = nullptr;
  ::pthread_join(thread, &result);
  EXPECT_EQ(result, PTHREAD_CANCELED);  // NOLINT
}

}  // namespace
}  // namespace jx
