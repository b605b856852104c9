#include "base/checksum.hpp"

#include <array>
#include <cstring>

#include "base/random.hpp"

namespace jx {
namespace {

// The compiler's own vector type becomes SSE2 on x86-64 and NEON on Arm at any optimisation
// level. With a scalar loop, a ranking would measure this code and not the memory.
using Words = std::uint64_t __attribute__((vector_size(16)));
constexpr std::size_t kBlockBytes = 4 * sizeof(Words);

/// Fletcher's two running sums.
struct FletcherSums {
  Words sum{};
  Words weighted{};

  void add(const unsigned char* bytes) {
    Words words;
    std::memcpy(&words, bytes, sizeof words);
    sum += words;
    weighted += sum;
  }
};

}  // namespace

std::uint64_t checksum(const void* data, std::size_t bytes) {
  FletcherSums a;
  FletcherSums b;
  FletcherSums c;
  FletcherSums d;
  const auto add_block = [&](const unsigned char* block) {
    a.add(block);
    b.add(block + sizeof(Words));
    c.add(block + 2 * sizeof(Words));
    d.add(block + 3 * sizeof(Words));
  };
  const auto* next = static_cast<const unsigned char*>(data);
  for (std::size_t blocks = bytes / kBlockBytes; blocks > 0; --blocks, next += kBlockBytes) {
    add_block(next);
  }
  if (bytes % kBlockBytes != 0) {
    std::array<unsigned char, kBlockBytes> tail{};
    std::memcpy(tail.data(), next, bytes % kBlockBytes);
    add_block(tail.data());
  }
  std::uint64_t mixed = bytes;
  for (const FletcherSums& sums : {a, b, c, d}) {
    for (int i = 0; i < 2; ++i) {
      mixed = Random(mixed ^ sums.sum[i]).next();
      mixed = Random(mixed ^ sums.weighted[i]).next();
    }
  }
  return mixed;
}

}  // namespace jx
