#pragma once

#include <string_view>

#include "guest/inject/driver.hpp"
#include "guest/inject/driver_calls.hpp"
#include "guest/watch/operation.hpp"
#include "guest/watch/session.hpp"

namespace jx::inject {

/// Whether sizes have to come from the modules themselves, or from a probe. Only once the driver is
/// loaded.
bool needs_modules();

void note_module(std::string_view cubin);

/// For when a module goes, and its functions' handles may be given out again.
void forget_functions();

/// A launch as an operation. `name` may be null for a function that has been seen before.
/// `is_read` is false if its parameters could not be found, and it then has no words.
Operation kernel_operation(const KernelNode& launch, const char* name, bool& is_read);

/// For a launch that needed no preparing. It reuses the memory of `operation`, and calls nothing
/// that the watcher's lock forbids. False if `kernel_operation` has to be used.
bool pack_known_launch(const Arguments& given, Operation& operation);

/// The function, grid and parameters of a call that launches one.
KernelNode launch_given(const Arguments& given);

/// False only if no parameter of the launch points near memory that the CPU can reach, and its
/// kernel is not to be observed. It takes no lock and nothing from the heap, and so needs no
/// InGuestCode.
bool launch_needs_preparing(const Session& session, const Arguments& given);

}  // namespace jx::inject
