#pragma once

#include "guest/watch/kernel_traits.hpp"

namespace jx::inject {

// The machine code of the program's own kernels. None of these may be called with the watcher
// locked.

/// For an image that the program gives the driver to load. Only a bare cubin is read, which is what
/// NVRTC makes.
void note_image(const void* image);

/// Gives the kernel its code, from such an image or from a loaded file's fat binaries. If this
/// thread is launching it from a library that we know, it gets its launcher instead. Only the first
/// call for a kernel takes time.
void find_code_of(Kernel& kernel, bool is_being_launched);

}  // namespace jx::inject
