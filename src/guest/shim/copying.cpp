// A fault gives one address. These functions keep their arguments where the handler finds them, so
// that it knows every byte that the call uses.

#include "guest/shim/copying.hpp"

#include "guest/shim/interpose.hpp"

// The compiler would turn a call of bcopy by that name into one of memmove, which is ours.
extern "C" void libc_bcopy(const void* from, void* to, std::size_t bytes) __asm__("bcopy");
extern "C" [[noreturn]] void libc_report_overflow() __asm__("__chk_fail");

namespace jx::shim {

__thread const Copying* copying = nullptr;

namespace {

using std::size_t;

void* move_early(void* to, const void* from, size_t bytes) {
  libc_bcopy(from, to, bytes);
  return to;
}

// A program's own allocator may copy before our constructors have run, and a lookup at that time
// would call the allocator.
std::atomic<void* (*)(void*, const void*, size_t)> next_memmove{move_early};

__attribute__((constructor)) void look_up_memmove() {
  next_memmove = reinterpret_cast<decltype(&move_early)>(::dlsym(RTLD_NEXT, "memmove"));
}

// Old programs' memcpy may be given bytes that overlap, so both go to memmove.
void* move(void* to, const void* from, size_t bytes) {
  if (hooks == nullptr) return next_memmove.load()(to, from, bytes);
  const Copying call{to, from, bytes};
  const Copying* const outer = copying;
  copying = &call;
  next_memmove.load()(to, from, bytes);
  copying = outer;
  return to;
}

}  // namespace

#define JX_WRAP_COPY(name)                                                       \
  JX_DEFINE_AS(name, #name, void*, (void* to, const void* from, size_t bytes)) { \
    return move(to, from, bytes);                                                \
  }                                                                              \
  JX_DEFINE_AS(name##_chk, "__" #name "_chk", void*,                             \
               (void* to, const void* from, size_t bytes, size_t room)) {        \
    if (bytes > room) libc_report_overflow();                                    \
    return move(to, from, bytes);                                                \
  }

JX_WRAP_COPY(memcpy)
JX_WRAP_COPY(memmove)

}  // namespace jx::shim
