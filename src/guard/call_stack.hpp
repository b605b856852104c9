#pragma once

#include <array>

#include "guard/address_range.hpp"

namespace jx {

/// An address inside each call in progress, innermost first. For a frame that a signal
/// interrupted, it is that of the very instruction.
struct CallStack {
  std::array<Address, 64> addresses;
  std::size_t depth;
};

/// The calling thread's. It allocates nothing, and sees through a signal's frame.
CallStack current_stack();

}  // namespace jx
