#pragma once

#include "guest/inject/driver.hpp"
#include "guest/inject/way_in.hpp"

namespace jx::inject {

// What CUPTI would report of a copy, found out by asking the driver. Neither function blocks.

/// The kind, the size and the memory of a copy's or a memset's work.
Work work_of_copy(const Interception& seen);

/// The launch of such a graph blocks.
bool downloads_to_pageable_memory(CUgraph graph);

}  // namespace jx::inject
