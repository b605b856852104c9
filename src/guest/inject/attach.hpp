#pragma once

namespace jx::inject {

/// Subscribes to the driver's calls. Recording starts at the first of them, so a process that never
/// uses CUDA gets no thread and no file. Safe to call again. On failure, leaves word of why.
void attach();

bool is_attached();

}  // namespace jx::inject
