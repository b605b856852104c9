#pragma once

#include "guest/watch/operation.hpp"

namespace jx {

inline bool may_be_address(Address word) {
  return word >= Address{1} << 16U;
}

/// Gives `kernel` the words and the scalars of `packed`, which may be itself.
void unpack(const Operation& packed, Operation& kernel);

}  // namespace jx
