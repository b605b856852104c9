#include "gpu/kernels/bytes.hpp"

#include "gpu/kernels/bytes.cuh"
#include "gpu/kernels/launch.cuh"

namespace jx {
namespace {

dim3 blocks_for_bytes(std::size_t bytes) {
  return blocks_for((bytes + kQuadBytes - 1) / kQuadBytes);
}

}  // namespace

cudaError_t launch_copy(const void* from, void* to, std::size_t bytes, cudaStream_t stream) {
  return launch(copy_bytes, blocks_for_bytes(bytes), stream,
                static_cast<const unsigned char*>(from), static_cast<unsigned char*>(to),
                static_cast<long long>(bytes));
}

cudaError_t launch_fill_pattern(void* data, std::size_t bytes, unsigned seed, unsigned step,
                                cudaStream_t stream) {
  return launch(fill_pattern, blocks_for_bytes(bytes), stream, static_cast<unsigned char*>(data),
                static_cast<long long>(bytes), seed, step);
}

cudaError_t launch_check_pattern(const void* data, std::size_t bytes, unsigned seed, unsigned step,
                                 int* differs, cudaStream_t stream) {
  return launch(check_pattern, blocks_for_bytes(bytes), stream,
                static_cast<const unsigned char*>(data), static_cast<long long>(bytes), seed, step,
                differs);
}

}  // namespace jx
