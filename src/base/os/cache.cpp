#include "base/os/cache.hpp"

#if defined(__x86_64__)
#include <cpuid.h>
#endif

namespace jx {

void evict_from_cpu_caches([[maybe_unused]] const void* data, [[maybe_unused]] std::size_t bytes) {
  [[maybe_unused]] constexpr std::size_t kLineBytes = 64;
  [[maybe_unused]] const auto* start = static_cast<const char*>(data);
#if defined(__x86_64__)
  // The older instruction takes one line at a time, which is many times slower.
  static const bool has_clflushopt = [] {
    unsigned features = 0;
    unsigned other = 0;
    return __get_cpuid_count(7, 0, &other, &features, &other, &other) != 0 &&
           (features >> 23U & 1U) != 0;
  }();
  for (std::size_t at = 0; at < bytes; at += kLineBytes) {
    if (has_clflushopt) {
      asm volatile("clflushopt %0" : : "m"(start[at]));
    } else {
      asm volatile("clflush %0" : : "m"(start[at]));
    }
  }
  asm volatile("mfence" : : : "memory");
#elif defined(__aarch64__)
  for (std::size_t at = 0; at < bytes; at += kLineBytes) {
    asm volatile("dc civac, %0" : : "r"(start + at) : "memory");
  }
  asm volatile("dsb sy" : : : "memory");
#endif
}

}  // namespace jx
