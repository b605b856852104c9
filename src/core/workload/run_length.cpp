#include "core/workload/run_length.hpp"

#include <algorithm>
#include <array>

#include "core/workload/run_length_layout.hpp"
#include "core/workload/simd.hpp"

namespace jx {
namespace {

/// A pixel's weight is the step of this function across it, so a run's is the step across the run.
std::uint64_t weight_before(std::uint64_t pixel) {
  const std::uint64_t spread = pixel * 0x9e3779b97f4a7c15U;
  return (spread ^ spread >> 32U) * pixel;
}

/// Calls `visit(length, label)` for each run, until it returns false. Pairs are fetched in bulk:
/// from uncached memory, a byte costs as much as a vector.
template <class Visit>
void for_each_run(const std::uint8_t* body, std::size_t runs, Visit visit) {
  std::array<std::uint8_t, 1024> pairs;
  for (std::size_t done = 0; done < 2 * runs; done += pairs.size()) {
    const std::size_t bytes = std::min(pairs.size(), 2 * runs - done);
    std::memcpy(pairs.data(), body + done, bytes);
    for (std::size_t i = 0; i < bytes; i += 2) {
      if (!visit(std::size_t{pairs[i]} + 1, pairs[i + 1])) return;
    }
  }
}

/// Adds up runs that follow one another from the first pixel.
struct Digest {
  std::uint64_t sum = 0;
  std::uint64_t end = 0;
  std::uint64_t weight_so_far = 0;

  void add(std::size_t length, std::uint8_t label) {
    end += length;
    const std::uint64_t weight = weight_before(end);
    sum += (label + 1U) * (weight - weight_so_far);
    weight_so_far = weight;
  }
};

}  // namespace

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
  std::size_t at = 0;
  for_each_run(body_, runs_, [&](std::size_t length, std::uint8_t label) {
    const Uint8s labels = Uint8s{} + label;
    const std::size_t end = at + length;
    // The next run writes over what spills.
    for (; at < end; at += 4 * kVectorBytes) {
      __builtin_prefetch(room + std::min(at + kPrefetchBytes, pixels_), 1);
      for (std::size_t j = 0; j < 4; ++j) store_vector(room + at + j * kVectorBytes, labels);
    }
    at = end;
    return at < pixels_;
  });
  return room;
}

std::uint64_t CodedMask::digest() const {
  if (runs_ == 0) return digest_of_mask(body_, pixels_);
  Digest digest;
  for_each_run(body_, runs_, [&](std::size_t length, std::uint8_t label) {
    digest.add(length, label);
    return true;
  });
  return digest.sum;
}

std::uint64_t digest_of_mask(const std::uint8_t* mask, std::size_t pixels) {
  Digest digest;
  for (std::size_t i = 0; i < pixels; ++i) digest.add(1, mask[i]);
  return digest.sum;
}

}  // namespace jx
