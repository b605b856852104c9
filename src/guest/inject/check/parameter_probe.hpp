#pragma once

#include "guest/inject/driver.hpp"
#include "guest/watch/cubin.hpp"

namespace jx::inject {

/// The sizes of a kernel's parameters, as far as the last that has four bytes or more, from a
/// driver that cannot be asked for them. Nothing runs on the GPU.
///
/// A graph's node keeps a copy of each parameter that it is given. So the kernel is given random
/// bytes for its parameters, in a graph of our own, and the copies show how many it took.
std::optional<ParameterSizes> sizes_by_probe(CUfunction function);

}  // namespace jx::inject
