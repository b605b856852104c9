#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <vector>

#include "guest/guard/call_stack.hpp"

namespace jx {

/// Spares unwinding a stack that has been seen before, which takes longer than launching a kernel.
///
/// It remembers which words the unwinder went by. A frame's code gives its size, unless that
/// varies, and then its frame pointer does. So a stack that starts at the same place, with the same
/// return addresses and frame pointers, is the same stack. Each word is read only once those before
/// it have shown that it is in a live frame.
class KnownStacks {
 public:
  /// Past this many words new stacks are unwound each time, so that memory stays flat.
  static constexpr std::size_t kMostWords = 50000;

  /// The calling thread's, from the caller outwards. Any thread may ask, and none waits.
  CallStack current();

  /// How many times a stack had to be unwound.
  std::size_t unwound() const { return unwound_; }

  struct Word {
    Address at = 0;  ///< 0 after the last.
    bool is_return_address = false;
  };

 private:
  struct Step {
    Word word;
    std::map<Address, std::unique_ptr<Step>> next;  ///< By what the word holds.
  };

  bool recall(Address first_slot, CallStack& stack) const;
  void learn(const std::vector<Word>& words);

  std::atomic<bool> is_in_use_{false};
  std::map<Address, Step> first_steps_;  // by place
  std::size_t words_ = 0;
  std::atomic<std::size_t> unwound_{0};
};

}  // namespace jx
