#pragma once

#include "guest/watch/launch.hpp"

namespace jx {

// Which pointers in a kernel's structures it really uses. A library fills its structures in on the
// stack, and what it leaves unset often holds the address of another stream's tensor.

using PointerRun = std::vector<Pointer>::iterator;

/// For the pointers of one parameter. `has_leftovers` if it also has an address of the CPU's, which
/// shows that part of it was left unset.
void mark_operands(PointerRun begin, PointerRun end, bool has_leftovers, const Scalars& scalars);

/// Marks those that follow from where the launch is known to store.
void mark_operands_by_outputs(Launch& launch, const std::vector<Address>& outputs);

}  // namespace jx
