#pragma once

namespace jx::inject {

/// Has CUPTI time every kernel, copy and memset, and writes their records as they come.
bool start_activity();

/// Writes out what has finished, if that is due. Call it when the GPU is likely to be idle: CUPTI
/// keeps back any buffer that has unfinished work in it. It does not wait for the GPU.
void flush_if_due();

/// Writes out everything, for the end of the process.
void finish_activity();

}  // namespace jx::inject
