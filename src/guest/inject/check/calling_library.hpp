#pragma once

#include "guest/watch/kernel_traits.hpp"

namespace jx::inject {

// Each looks at the file whose code called CUDA on this thread, which takes tens of microseconds.
// The watcher must not be locked.

Author author_of_caller();

/// Whether that is a library which keeps memory to itself, and orders the streams that use it.
bool caller_keeps_its_memory();

}  // namespace jx::inject
