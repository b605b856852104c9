#pragma once

#include "guest/inject/way_in.hpp"

namespace jx::inject {

/// From here on, the subscriber is told when this process leaves by _exit, _Exit or quick_exit,
/// which run no atexit function. Python's multiprocessing workers leave that way. It is called
/// once, on the thread of the process's first CUDA call.
void tell_of_sudden_exit(Subscriber& subscriber);

}  // namespace jx::inject
