#pragma once

#include <atomic>
#include <map>
#include <memory>

#include "guard/call_stack.hpp"

namespace jx {

/// Spares unwinding a stack that has been seen before, which takes longer than launching a kernel.
///
/// It remembers where each return address lay. A stack that starts at the same place and has the
/// same words in all those places is the same stack: from either end, a frame's code gives its
/// size, and so the place of the next word. To be mistaken takes two frames whose sizes vary, by
/// amounts that cancel, over old words that nothing has overwritten.
class KnownStacks {
 public:
  /// Past this many frames new stacks are unwound each time, so that memory stays flat.
  static constexpr std::size_t kMostFrames = 50000;

  /// The calling thread's, from the caller outwards. Any thread may ask, and none waits.
  CallStack current();

  /// How many times a stack had to be unwound.
  std::size_t unwound() const { return unwound_; }

 private:
  struct Frame {
    Address slot = 0;  ///< Of its return address, or 0 for the outermost.
    std::map<Address, std::unique_ptr<Frame>> callers;  ///< By that address.
  };

  bool recall(Address first_slot, CallStack& stack) const;
  void learn(const CallStack& stack, const Address* slots);

  std::atomic<bool> is_in_use_{false};
  std::map<Address, Frame> innermost_;  // by slot
  std::size_t frames_ = 0;
  std::atomic<std::size_t> unwound_{0};
};

}  // namespace jx
