#include "core/workload/run_length.hpp"

#include <algorithm>
#include <array>

#include "core/workload/run_length_layout.hpp"
#include "core/workload/simd.hpp"

namespace jx {

CodedMask::CodedMask(const void* data, std::size_t pixels)
    : body_(static_cast<const std::uint8_t*>(data) + kRunHeaderBytes),
      pixels_(pixels),
      runs_(std::min<std::size_t>(load_vector<std::uint32_t>(data), pixels / 2)) {}

std::size_t CodedMask::capacity(std::size_t pixels) {
  return kRunHeaderBytes + (pixels + kVectorBytes - 1) / kVectorBytes * kVectorBytes;
}

std::size_t CodedMask::first_part(std::size_t pixels) {
  constexpr std::size_t kAsQuickAsAnyLess = 16384;
  return std::min(capacity(pixels), std::max(kAsQuickAsAnyLess, pixels / 16));
}

std::size_t CodedMask::bytes() const {
  return kRunHeaderBytes + (runs_ == 0 ? pixels_ : 2 * runs_);
}

const std::uint8_t* CodedMask::decode(std::uint8_t* room) const {
  if (runs_ == 0) return body_;
  constexpr std::size_t kPrefetchBytes = 2048;
  // Pairs are fetched in bulk: from uncached memory, a byte costs as much as a vector.
  std::array<std::uint8_t, 1024> pairs;
  std::size_t at = 0;
  for (std::size_t done = 0; done < 2 * runs_; done += pairs.size()) {
    const std::size_t bytes = std::min(pairs.size(), 2 * runs_ - done);
    std::memcpy(pairs.data(), body_ + done, bytes);
    for (std::size_t i = 0; i < bytes && at < pixels_; i += 2) {
      const Uint8s labels = Uint8s{} + pairs[i + 1];
      const std::size_t end = at + pairs[i] + 1;
      // The next run writes over what spills.
      for (; at < end; at += 4 * kVectorBytes) {
        __builtin_prefetch(room + std::min(at + kPrefetchBytes, pixels_), 1);
        for (std::size_t j = 0; j < 4; ++j) store_vector(room + at + j * kVectorBytes, labels);
      }
      at = end;
    }
  }
  return room;
}

}  // namespace jx
