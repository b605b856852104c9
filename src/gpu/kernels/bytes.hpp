#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>

namespace jx {

// Addresses must be aligned to 16 bytes. No launcher here blocks.

/// A copy by a kernel, which is how data reaches memory that the CPU shares.
cudaError_t launch_copy(const void* from, void* to, std::size_t bytes, cudaStream_t stream);

/// 32-bit word i becomes seed + i * step.
cudaError_t launch_fill_pattern(void* data, std::size_t bytes, unsigned seed, unsigned step,
                                cudaStream_t stream);

/// Sets `differs` to 1 unless the data is that pattern, and otherwise leaves it.
cudaError_t launch_check_pattern(const void* data, std::size_t bytes, unsigned seed, unsigned step,
                                 int* differs, cudaStream_t stream);

}  // namespace jx
