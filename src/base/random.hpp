#pragma once

#include <cstdint>

namespace jx {

/// SplitMix64. Unlike <random>'s distributions, it gives the same numbers with every standard
/// library, so a seeded workload is the same on every board.
class Random {
 public:
  explicit Random(std::uint64_t seed) : state_(seed) {}

  std::uint64_t next() {
    std::uint64_t z = state_ += 0x9e3779b97f4a7c15ULL;
    z = (z ^ (z >> 30U)) * 0xbf58476d1ce4e5b9ULL;
    z = (z ^ (z >> 27U)) * 0x94d049bb133111ebULL;
    return z ^ (z >> 31U);
  }

  /// Both bounds are included.
  int between(int low, int high) {
    return low + static_cast<int>(next() % static_cast<std::uint64_t>(high - low + 1));
  }

  /// `high` is excluded.
  double uniform(double low, double high) {
    return low + (high - low) * (static_cast<double>(next() >> 11U) / 9007199254740992.0);
  }

 private:
  std::uint64_t state_;
};

}  // namespace jx
