#pragma once

#include <cstdint>
#include <cstring>

namespace jx {

// The compiler's own vector types become SSE2 on x86-64 and NEON on Arm at any optimisation level.
// With scalar loops, a ranking would measure this code and not the memory.

using Floats = float __attribute__((vector_size(16)));
using Ints = std::int32_t __attribute__((vector_size(16)));
using Uint32s = std::uint32_t __attribute__((vector_size(16)));
using Uint64s = std::uint64_t __attribute__((vector_size(16)));
using Uint8s = std::uint8_t __attribute__((vector_size(16)));

constexpr std::size_t kVectorBytes = 16;
constexpr std::size_t kFloatsPerVector = 4;

/// The address need not be aligned.
template <class Vector>
Vector load_vector(const void* from) {
  Vector vector;
  std::memcpy(&vector, from, sizeof vector);
  return vector;
}

template <class Vector>
void store_vector(void* to, Vector vector) {
  std::memcpy(to, &vector, sizeof vector);
}

inline Floats splat(float value) {
  return Floats{value, value, value, value};
}

/// Four argmaxes at once. The lowest class wins a tie, and the first NaN beats every number.
struct Contest {
  Floats best = splat(-__builtin_inff());
  Ints winner{};

  void challenge(Floats value, int label) {
    const Floats held = best;
    const Ints wins = ~(value <= held) & (held == best);
    best = wins ? value : held;
    winner = wins ? Ints{} + label : winner;
  }

  /// The first `count` winners, a byte each.
  void store(std::uint8_t* labels, std::size_t count) const {
    const auto pairs = load_vector<Uint64s>(&winner);
    const Uint64s packed = (pairs | pairs >> 24U) & 0xffffU;
    const auto word = static_cast<std::uint32_t>(packed[0] | packed[1] << 16U);
    if (count >= kFloatsPerVector) {
      std::memcpy(labels, &word, kFloatsPerVector);
    } else {
      std::memcpy(labels, &word, count);
    }
  }
};

}  // namespace jx
