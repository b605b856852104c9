// A system call that is given a guarded page raises no signal: it fails with EFAULT. So each of
// these borrows its memory for as long as it lasts. The C library's own calls do not come through
// here, which is why fread and fwrite need wrappers too.

#include <alloca.h>
#include <semaphore.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <algorithm>
#include <climits>
#include <cstdio>
#include <new>

#include "guest/shim/interpose.hpp"

namespace jx::shim {
namespace {

using std::size_t;

enum Way : bool { kSends = false, kReceives = true };

class Borrower {
 public:
  Borrower(const char* function, Way way) : function_(function), written_(way == kReceives) {}

  Borrower& payload(const void* data, size_t bytes) {
    borrow(data, bytes, place_);
    place_ += std::min(bytes, SyscallMemory::kNotPayload - place_);
    return *this;
  }

  Borrower& aside(const void* data, size_t bytes) {
    borrow(data, bytes, SyscallMemory::kNotPayload);
    return *this;
  }

  Borrower& address(const void* name, const socklen_t* length) {
    if (guard_ == nullptr || name == nullptr || length == nullptr) return *this;
    return aside(length, sizeof *length).aside(name, *length);
  }

  template <class Count>
  Borrower& vector(const iovec* parts, Count count) {
    const auto length = static_cast<size_t>(count);
    if (guard_ == nullptr || parts == nullptr || length > IOV_MAX) return *this;
    aside(parts, length * sizeof *parts);
    for (size_t i = 0; i < length; ++i) payload(parts[i].iov_base, parts[i].iov_len);
    return *this;
  }

  Borrower& message(const msghdr* header) {
    if (guard_ == nullptr || header == nullptr) return *this;
    return aside(header, sizeof *header)
        .aside(header->msg_name, header->msg_namelen)
        .aside(header->msg_control, header->msg_controllen)
        .vector(header->msg_iov, header->msg_iovlen);
  }

  template <class Next, class... Arguments>
  auto call(Next next, Arguments... arguments) {
    const auto result = next(arguments...);
    give_back(result > 0 ? static_cast<size_t>(result) : 0);
    return result;
  }

  /// fread does not count the part of an item that it got, so it is asked for bytes instead.
  template <class Transfer>
  size_t call_for_items(size_t size, size_t count, Transfer transfer) {
    size_t bytes = 0;
    const bool overflows = __builtin_mul_overflow(size, count, &bytes);
    if (loans_ == nullptr || overflows) return call(transfer, size, count);
    return call(transfer, size_t{1}, bytes) / size;
  }

  void give_back(size_t transferred) {
    if (loans_ != nullptr) guard_->take_back(loans_, transferred);
  }

 private:
  void borrow(const void* data, size_t bytes, size_t place) {
    if (guard_ != nullptr) loans_ = guard_->lend(loans_, {function_, data, bytes, written_, place});
  }

  const ShimHooks* guard_ = hooks;
  const char* function_;
  bool written_;
  size_t place_ = 0;
  void* loans_ = nullptr;
};

/// Each message is a transfer of its own, with its own length.
template <class Call>
int call_for_messages(const char* function, Way way, mmsghdr* headers, unsigned count, Call call) {
  if (hooks == nullptr || headers == nullptr) return call();
  count = std::min<unsigned>(count, IOV_MAX);
  Borrower list(function, kReceives);
  list.aside(headers, count * sizeof *headers);
  auto* each = static_cast<Borrower*>(alloca((count + 1) * sizeof(Borrower)));
  for (unsigned i = 0; i < count; ++i)
    (new (each + i) Borrower(function, way))->message(&headers[i].msg_hdr);
  const int result = call();
  for (unsigned i = 0; i < count; ++i) {
    each[i].give_back(static_cast<int>(i) < result ? headers[i].msg_len : 0);
  }
  list.give_back(0);
  return result;
}

}  // namespace

// The C library aborts if a semaphore's page is protected as it goes to sleep on it or wakes
// another process, and a ring of frames may well keep one beside them.
#define JX_WRAP_SEMAPHORE(name, parameters, ...) \
  JX_INTERPOSE(name, int, parameters) {          \
    return Borrower(#name, kReceives)            \
        .aside(semaphore, sizeof(sem_t))         \
        .call(next_##name(), __VA_ARGS__);       \
  }

JX_WRAP_SEMAPHORE(sem_wait, (void* semaphore), semaphore)
JX_WRAP_SEMAPHORE(sem_post, (void* semaphore), semaphore)
JX_WRAP_SEMAPHORE(sem_timedwait, (void* semaphore, const timespec* until), semaphore, until)
JX_WRAP_SEMAPHORE(sem_clockwait, (void* semaphore, clockid_t clock, const timespec* until),
                  semaphore, clock, until)

// `shown` is the function's name in a report, and `borrowed` what Borrower is to do.
#define JX_WRAP(name, symbol, shown, way, parameters, borrowed, ...)        \
  JX_INTERPOSE_AS(name, symbol, ssize_t, parameters) {                      \
    return Borrower(#shown, way).borrowed.call(next_##name(), __VA_ARGS__); \
  }

// A file offset has 64 bits on every system that we build for, so each 64 form is its plain one.
#define JX_WRAP_AT(name, shown, way)                                               \
  JX_WRAP(name, #name, shown, way, (int fd, void* data, size_t bytes, off64_t at), \
          payload(data, bytes), fd, data, bytes, at)
#define JX_WRAP_VECTOR_AT(name, shown, way)                                             \
  JX_WRAP(name, #name, shown, way, (int fd, const iovec* parts, int count, off64_t at), \
          vector(parts, count), fd, parts, count, at)
#define JX_WRAP_VECTOR_AT_2(name, shown, way)                                                      \
  JX_WRAP(name, #name, shown, way, (int fd, const iovec* parts, int count, off64_t at, int flags), \
          vector(parts, count), fd, parts, count, at, flags)
#define JX_WRAP_CHECKED_AT(name)                                                                 \
  JX_WRAP(name, "__" #name, pread, kReceives,                                                    \
          (int fd, void* data, size_t bytes, off64_t at, size_t room), payload(data, bytes), fd, \
          data, bytes, at, room)

#define JX_WRAP_FAMILY(verb, way)                                                               \
  JX_WRAP(verb, #verb, verb, way, (int fd, void* data, size_t bytes), payload(data, bytes), fd, \
          data, bytes)                                                                          \
  JX_WRAP(verb##v, #verb "v", verb##v, way, (int fd, const iovec* parts, int count),            \
          vector(parts, count), fd, parts, count)                                               \
  JX_WRAP_AT(p##verb, p##verb, way)                                                             \
  JX_WRAP_AT(p##verb##64, p##verb, way)                                                         \
  JX_WRAP_VECTOR_AT(p##verb##v, p##verb##v, way)                                                \
  JX_WRAP_VECTOR_AT(p##verb##v64, p##verb##v, way)                                              \
  JX_WRAP_VECTOR_AT_2(p##verb##v2, p##verb##v2, way)                                            \
  JX_WRAP_VECTOR_AT_2(p##verb##v64v2, p##verb##v2, way)

static_assert(sizeof(off_t) == sizeof(off64_t));
JX_WRAP_FAMILY(read, kReceives)
JX_WRAP_FAMILY(write, kSends)
JX_WRAP(read_chk, "__read_chk", read, kReceives, (int fd, void* data, size_t bytes, size_t room),
        payload(data, bytes), fd, data, bytes, room)
JX_WRAP_CHECKED_AT(pread_chk)
JX_WRAP_CHECKED_AT(pread64_chk)

JX_WRAP(send, "send", send, kSends, (int fd, void* data, size_t bytes, int flags),
        payload(data, bytes), fd, data, bytes, flags)
JX_WRAP(sendto, "sendto", sendto, kSends,
        (int fd, void* data, size_t bytes, int flags, sockaddr* to, socklen_t length),
        payload(data, bytes).address(to, &length), fd, data, bytes, flags, to, length)
JX_WRAP(sendmsg, "sendmsg", sendmsg, kSends, (int fd, msghdr* header, int flags), message(header),
        fd, header, flags)
JX_WRAP(recv, "recv", recv, kReceives, (int fd, void* data, size_t bytes, int flags),
        payload(data, bytes), fd, data, bytes, flags)
JX_WRAP(recv_chk, "__recv_chk", recv, kReceives,
        (int fd, void* data, size_t bytes, size_t room, int flags), payload(data, bytes), fd, data,
        bytes, room, flags)
JX_WRAP(recvfrom, "recvfrom", recvfrom, kReceives,
        (int fd, void* data, size_t bytes, int flags, sockaddr* from, socklen_t* length),
        payload(data, bytes).address(from, length), fd, data, bytes, flags, from, length)
JX_WRAP(recvfrom_chk, "__recvfrom_chk", recvfrom, kReceives,
        (int fd, void* data, size_t bytes, size_t room, int flags, sockaddr* from,
         socklen_t* length),
        payload(data, bytes).address(from, length), fd, data, bytes, room, flags, from, length)
JX_WRAP(recvmsg, "recvmsg", recvmsg, kReceives, (int fd, msghdr* header, int flags),
        message(header), fd, header, flags)

JX_INTERPOSE(sendmmsg, int, (int fd, mmsghdr* headers, unsigned count, int flags)) {
  return call_for_messages("sendmmsg", kSends, headers, count,
                           [&] { return next_sendmmsg()(fd, headers, count, flags); });
}

JX_INTERPOSE(recvmmsg, int, (int fd, mmsghdr* headers, unsigned count, int flags, timespec* wait)) {
  return call_for_messages("recvmmsg", kReceives, headers, count,
                           [&] { return next_recvmmsg()(fd, headers, count, flags, wait); });
}

#define JX_WRAP_STDIO(name, shown, way)                                             \
  JX_INTERPOSE(name, size_t, (void* data, size_t size, size_t count, FILE* file)) { \
    return Borrower(#shown, way)                                                    \
        .payload(data, size * count)                                                \
        .call_for_items(size, count, [&](size_t each, size_t items) {               \
          return next_##name()(data, each, items, file);                            \
        });                                                                         \
  }
#define JX_WRAP_CHECKED_STDIO(name)                                                   \
  JX_INTERPOSE_AS(name, "__" #name, size_t,                                           \
                  (void* data, size_t room, size_t size, size_t count, FILE* file)) { \
    return Borrower("fread", kReceives)                                               \
        .payload(data, size * count)                                                  \
        .call_for_items(size, count, [&](size_t each, size_t items) {                 \
          return next_##name()(data, room, each, items, file);                        \
        });                                                                           \
  }

#undef fread_unlocked
#undef fwrite_unlocked
JX_WRAP_STDIO(fread, fread, kReceives)
JX_WRAP_STDIO(fread_unlocked, fread, kReceives)
JX_WRAP_STDIO(fwrite, fwrite, kSends)
JX_WRAP_STDIO(fwrite_unlocked, fwrite, kSends)
JX_WRAP_CHECKED_STDIO(fread_chk)
JX_WRAP_CHECKED_STDIO(fread_unlocked_chk)

}  // namespace jx::shim
