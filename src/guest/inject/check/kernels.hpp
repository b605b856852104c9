#pragma once

#include <string_view>

#include "guest/inject/driver.hpp"
#include "guest/watch/operation.hpp"

namespace jx::inject {

/// Whether sizes have to come from the modules themselves, or from a probe. Only once the driver is
/// loaded.
bool needs_modules();

void note_module(std::string_view cubin);

/// For when a module goes, and its functions' handles may be given out again.
void forget_functions();

/// A launch as an operation. `name` may be null for a function that has been seen before.
/// `is_read` is false if its parameters could not be found, and it then has no words.
Operation kernel_operation(CUfunction function, const char* name, void** parameters, void** extra,
                           bool& is_read);

}  // namespace jx::inject
