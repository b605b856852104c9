#include "core/workload/pattern.hpp"

#include <algorithm>

#include "core/workload/simd.hpp"

namespace jx {
namespace {

/// Calls `whole` with each full vector's offset and words, then `part` for any bytes left.
template <class Whole, class Part>
void walk_pattern(std::size_t bytes, std::uint32_t seed, Whole whole, Part part) {
  constexpr std::uint32_t kVectorStep = 4 * kPatternStep;
  Uint32s words = Uint32s{0, 1, 2, 3} * kPatternStep + seed;
  std::size_t at = 0;
  for (; at + 4 * kVectorBytes <= bytes; at += 4 * kVectorBytes, words += 4 * kVectorStep) {
    whole(at, words);
    whole(at + kVectorBytes, words + kVectorStep);
    whole(at + 2 * kVectorBytes, words + 2 * kVectorStep);
    whole(at + 3 * kVectorBytes, words + 3 * kVectorStep);
  }
  for (; at < bytes; at += kVectorBytes, words += kVectorStep) {
    part(at, words, std::min(kVectorBytes, bytes - at));
  }
}

}  // namespace

void write_pattern(void* data, std::size_t bytes, std::uint32_t seed) {
  auto* start = static_cast<std::uint8_t*>(data);
  walk_pattern(
      bytes, seed, [&](std::size_t at, Uint32s words) { store_vector(start + at, words); },
      [&](std::size_t at, Uint32s words, std::size_t count) {
        std::memcpy(start + at, &words, count);
      });
}

bool holds_pattern(const void* data, std::size_t bytes, std::uint32_t seed) {
  const auto* start = static_cast<const std::uint8_t*>(data);
  Uint32s wrong{};
  walk_pattern(
      bytes, seed,
      [&](std::size_t at, Uint32s words) { wrong |= load_vector<Uint32s>(start + at) ^ words; },
      [&](std::size_t at, Uint32s words, std::size_t count) {
        Uint32s found = words;
        std::memcpy(&found, start + at, count);
        wrong |= found ^ words;
      });
  return (wrong[0] | wrong[1] | wrong[2] | wrong[3]) == 0;
}

}  // namespace jx
