#pragma once

#include <csignal>

namespace jx::shim {

// The system kills a thread that faults with SIGSEGV blocked, so we never let it be. In every real
// mask SIGSTKFLT, which Linux does not use, stands for it. The system then keeps the program's wish
// for us: in a new thread, and through a handler's return or a siglongjmp.

sigset_t real_mask(const sigset_t& wanted);
void show_as_wanted(sigset_t& real);
bool thinks_blocked(const sigset_t& real);

/// For a thread that is about to be ended by SIGSEGV.
void really_block_faults();

}  // namespace jx::shim
