#pragma once

#include "guest/inject/way_in.hpp"

namespace jx::inject {

// A launch has only its kernel's handle. From CUDA 12.3 the driver gives the name, and before that
// it is the one that the program asked for the kernel by. Any thread may call these.

/// Never null, and never freed. It is empty for a kernel whose name is unknown.
const char* kernel_name(Address handle);

/// For a successful call whose role is NamesKernel or UnloadsCode.
void follow_kernel_names(const DriverCall& form, const Arguments& given);

void forget_kernel_names();

}  // namespace jx::inject
