#include "guard/known_stacks.hpp"

#include <algorithm>

namespace jx {
namespace {

/// A frame that has since changed its size may have anything there.
__attribute__((no_sanitize_address)) Address word_at(Address slot) {
  return *static_cast<const volatile Address*>(pointer_to(slot));
}

/// Whether each return address lies where it was guessed to. One that the processor has signed does
/// not match, and its stack is unwound every time.
bool is_as_guessed(const CallStack& stack, const Address* slots) {
  // A longer step may be to another stack, which may be gone by the next time.
  constexpr Address kLargestFrame = 1U << 16U;
  for (std::size_t i = 1; i < stack.depth; ++i) {
    if (slots[i] <= slots[i - 1] || slots[i] - slots[i - 1] > kLargestFrame) return false;
  }
  CallStack read{};
  for (std::size_t i = 0; i < stack.depth; ++i) read.add_return_to(word_at(slots[i]));
  return std::equal(read.addresses.begin(), read.addresses.begin() + read.depth,
                    stack.addresses.begin());
}

}  // namespace

__attribute__((noinline)) CallStack KnownStacks::current() {
  // On both processors, the return address follows the saved frame pointer.
  const Address first_slot = address_of(__builtin_frame_address(0)) + sizeof(Address);
  const bool is_ours = !is_in_use_.exchange(true, std::memory_order_acquire);
  CallStack stack{};
  if (!is_ours || !recall(first_slot, stack)) {
    ++unwound_;
    ReturnSlots slots;
    stack = current_stack(&slots);
    const bool is_whole = stack.depth < CallStack::kDeepest;
    const auto own =
        static_cast<std::size_t>(std::find(slots.begin(), slots.end(), first_slot) - slots.begin());
    if (own < stack.depth) {
      std::copy(stack.addresses.begin() + own, stack.addresses.end(), stack.addresses.begin());
      stack.depth -= own;
      if (is_ours && is_whole && is_as_guessed(stack, &slots[own])) learn(stack, &slots[own]);
    }
  }
  if (is_ours) is_in_use_.store(false, std::memory_order_release);
  return stack;
}

bool KnownStacks::recall(Address first_slot, CallStack& stack) const {
  const auto innermost = innermost_.find(first_slot);
  if (innermost == innermost_.end()) return false;
  for (const Frame* frame = &innermost->second; frame->slot != 0;) {
    const auto caller = frame->callers.find(word_at(frame->slot));
    if (caller == frame->callers.end()) return false;
    stack.add_return_to(caller->first);
    frame = caller->second.get();
  }
  return true;
}

void KnownStacks::learn(const CallStack& stack, const Address* slots) {
  if (frames_ + stack.depth > kMostFrames) return;
  Frame* frame = &innermost_[slots[0]];
  frame->slot = slots[0];
  // A frame that had another size the first time keeps that one.
  for (std::size_t i = 0; i < stack.depth && frame->slot == slots[i]; ++i) {
    std::unique_ptr<Frame>& caller = frame->callers[word_at(slots[i])];
    if (!caller) {
      caller = std::make_unique<Frame>();
      caller->slot = i + 1 < stack.depth ? slots[i + 1] : 0;
      ++frames_;
    }
    frame = caller.get();
  }
}

}  // namespace jx
