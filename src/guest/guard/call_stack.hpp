#pragma once

#include <array>

#include "guest/guard/address_range.hpp"

namespace jx {

/// An address inside each call in progress, innermost first. For a frame that a signal
/// interrupted, it is that of the very instruction.
struct CallStack {
  static constexpr std::size_t kDeepest = 64;

  std::array<Address, kDeepest> addresses;
  std::size_t depth;

  /// A return address may be on the line after the call.
  void add_return_to(Address address) { addresses[depth++] = address - 1; }
};

struct FramePlace {
  /// Where the processor's convention keeps the address by which the frame is returned to. Code
  /// need not follow the convention, so this is a guess. It is 0 for a frame that a signal
  /// interrupted.
  Address return_slot;
  Address frame_pointer;  ///< That register, whatever the frame uses it for.
};
using FramePlaces = std::array<FramePlace, CallStack::kDeepest>;

/// The calling thread's. It allocates nothing, and sees through a signal's frame.
CallStack current_stack(FramePlaces* places = nullptr);

}  // namespace jx
