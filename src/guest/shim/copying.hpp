#pragma once

#include "guest/guard/shim_hooks.hpp"

namespace jx::shim {

/// The memcpy or memmove that this thread is in, or null. A signal handler may use it.
__attribute__((tls_model("initial-exec"))) extern __thread const Copying* copying;

}  // namespace jx::shim
