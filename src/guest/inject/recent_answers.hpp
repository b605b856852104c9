#pragma once

#include <array>
#include <atomic>
#include <cstring>
#include <optional>

#include "guest/inject/python_frames.hpp"

namespace jx::inject {

/// Answers of eight bytes that were had lately, so that a launch need take no lock. Any thread may
/// use it, and it needs no constructor. A slot that two threads write at once fails its seal.
template <class Answer, std::size_t kSlots = 2048>
class RecentAnswers {
 public:
  /// Read this before looking an answer up elsewhere, and give it to `keep`.
  std::uint64_t era() const { return era_; }
  void forget_all() { ++era_; }

  std::optional<Answer> find(std::uint64_t key) const {
    const Slot& slot = slots_[place_of(key)];
    const std::uint64_t bits = slot.bits.load(std::memory_order_acquire);
    if (slot.seal.load(std::memory_order_relaxed) != seal_of(key, era(), bits)) return std::nullopt;
    Answer answer;
    std::memcpy(static_cast<void*>(&answer), &bits, sizeof bits);
    return answer;
  }

  Answer keep(std::uint64_t key, std::uint64_t era, Answer answer) {
    std::uint64_t bits = 0;
    static_assert(sizeof(std::array<Answer, 1>) == sizeof bits);
    std::memcpy(&bits, &answer, sizeof bits);
    Slot& slot = slots_[place_of(key)];
    slot.bits.store(bits, std::memory_order_release);
    slot.seal.store(seal_of(key, era, bits), std::memory_order_relaxed);
    return answer;
  }

  template <class LookUp>
  Answer get(std::uint64_t key, LookUp look_up) {
    if (const auto known = find(key)) return *known;
    const std::uint64_t now = era();
    return keep(key, now, look_up());
  }

 private:
  struct Slot {
    std::atomic<std::uint64_t> bits;
    std::atomic<std::uint64_t> seal;
  };

  static std::size_t place_of(std::uint64_t key) { return hash_with(0, key) % kSlots; }
  static std::uint64_t seal_of(std::uint64_t key, std::uint64_t era, std::uint64_t bits) {
    return hash_with(hash_with(hash_with(1, era), key), bits) | 1U;
  }

  std::atomic<std::uint64_t> era_;
  std::array<Slot, kSlots> slots_;
};

}  // namespace jx::inject
