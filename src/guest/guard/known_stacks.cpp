#include "guest/guard/known_stacks.hpp"

#include <algorithm>

namespace jx {
namespace {

using Words = std::vector<KnownStacks::Word>;

constexpr Address kWord = sizeof(Address);

__attribute__((no_sanitize_address)) Address word_at(Address place) {
  return *static_cast<const volatile Address*>(pointer_to(place));
}

/// Whether each return address lies where it was guessed to. One that the processor has signed does
/// not match, and its stack is unwound every time.
bool is_as_guessed(const CallStack& stack, const FramePlace* places) {
  // A longer step may be to another stack, which may be gone by the next time.
  constexpr Address kLargestFrame = 1U << 16U;
  CallStack read{};
  for (std::size_t i = 0; i < stack.depth; ++i) {
    const Address slot = places[i].return_slot;
    const Address inner = i == 0 ? slot - kWord : places[i - 1].return_slot;
    if (slot <= inner || slot - inner > kLargestFrame) return false;
    read.add_return_to(word_at(slot));
    if (read.addresses[i] != stack.addresses[i]) return false;
  }
  return true;
}

/// Where a frame's pointer is kept, or 0: among the registers that were pushed by the first callee
/// to change it.
Address saved_pointer_of(const FramePlace* places, std::size_t frame) {
  constexpr Address kMostPushed = 6;
  const Address pointer = places[frame].frame_pointer;
  while (frame > 0 && places[frame - 1].frame_pointer == pointer) --frame;
  for (Address pushed = 1; pushed <= kMostPushed; ++pushed) {
    const Address place = places[frame].return_slot - pushed * kWord;
    if (word_at(place) == pointer) return place;
  }
  return 0;
}

/// Innermost first. None, if the stack cannot be known again by them.
Words words_that_identify(const CallStack& stack, const FramePlace* places) {
  if (!is_as_guessed(stack, places)) return {};
  Words words = {{places[0].return_slot, true}};
  for (std::size_t i = 0; i + 1 < stack.depth; ++i) {
    const Address pointer = places[i].frame_pointer;
    const Address slot = places[i + 1].return_slot;
    if (pointer + kWord == slot) {
      words.push_back({saved_pointer_of(places, i), false});
      if (words.back().at == 0) return {};
    } else if (pointer > places[i].return_slot && pointer < slot && pointer % kWord == 0 &&
               word_at(pointer + kWord) == word_at(slot)) {
      return {};  // gcc realigned it under a copy of the return address, so its top may be anywhere
    }
    words.push_back({slot, true});
  }
  return words;
}

}  // namespace

__attribute__((noinline)) CallStack KnownStacks::current() {
  // On both processors, the return address follows the saved frame pointer.
  const Address first_slot = address_of(__builtin_frame_address(0)) + kWord;
  const bool is_ours = !is_in_use_.exchange(true, std::memory_order_acquire);
  CallStack stack{};
  if (!is_ours || !recall(first_slot, stack)) {
    ++unwound_;
    FramePlaces places;
    stack = current_stack(&places);
    std::size_t own = 0;
    while (own < stack.depth && places[own].return_slot != first_slot) ++own;
    if (own < stack.depth) {
      std::copy(stack.addresses.begin() + own, stack.addresses.end(), stack.addresses.begin());
      stack.depth -= own;
      if (is_ours) learn(words_that_identify(stack, &places[own]));
    }
  }
  if (is_ours) is_in_use_.store(false, std::memory_order_release);
  return stack;
}

bool KnownStacks::recall(Address first_slot, CallStack& stack) const {
  const auto first = first_steps_.find(first_slot);
  if (first == first_steps_.end()) return false;
  for (const Step* step = &first->second; step->word.at != 0;) {
    const auto next = step->next.find(word_at(step->word.at));
    if (next == step->next.end()) return false;
    if (step->word.is_return_address) stack.add_return_to(next->first);
    step = next->second.get();
  }
  return true;
}

void KnownStacks::learn(const Words& words) {
  if (words.empty() || words_ + words.size() > kMostWords) return;
  Step* step = &first_steps_[words[0].at];
  step->word = words[0];
  for (std::size_t i = 0; i < words.size() && step->word.at == words[i].at; ++i) {
    std::unique_ptr<Step>& next = step->next[word_at(words[i].at)];
    if (!next) {
      next = std::make_unique<Step>();
      if (i + 1 < words.size()) next->word = words[i + 1];
      ++words_;
    }
    step = next.get();
  }
}

}  // namespace jx
