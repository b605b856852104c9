#include "gpu/cuda/memory.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <new>

#include "base/format.hpp"
#include "base/os/memory.hpp"
#include "base/units.hpp"
#include "gpu/cuda/device.hpp"

namespace jx {
namespace {

std::atomic<std::size_t> managed_bytes_live{0};

/// On a Jetson CUDA's own figure leaves out the file cache, which gives way.
std::uint64_t free_for_managed() {
  int integrated = 0;
  JX_CUDA(cudaDeviceGetAttribute(&integrated, cudaDevAttrIntegrated, current_device()));
  const auto available = integrated != 0 ? available_host_bytes() : std::nullopt;
  return available ? *available : free_device_bytes();
}

}  // namespace

Buffer device_memory(std::size_t bytes) {
  void* data = nullptr;
  JX_CUDA(cudaMalloc(&data, bytes));
  return {data, bytes, [](void* freed, std::size_t /*bytes*/) { cudaFree(freed); }};
}

Buffer pageable_memory(std::size_t bytes) {
  void* data = std::malloc(bytes);
  if (data == nullptr) throw std::bad_alloc();
  return {data, bytes, [](void* freed, std::size_t /*bytes*/) { std::free(freed); }};
}

Buffer pinned_memory(std::size_t bytes, unsigned flags) {
  void* data = nullptr;
  JX_CUDA(cudaHostAlloc(&data, bytes, flags));
  return {data, bytes, [](void* freed, std::size_t /*bytes*/) { cudaFreeHost(freed); }};
}

Buffer registered_memory(std::size_t bytes) {
  const auto page = static_cast<std::size_t>(::sysconf(_SC_PAGESIZE));
  const std::size_t whole_pages = (bytes + page - 1) / page * page;
  void* data = nullptr;
  if (::posix_memalign(&data, page, whole_pages) != 0) throw std::bad_alloc();
  const cudaError_t code = cudaHostRegister(data, whole_pages, cudaHostRegisterMapped);
  if (code != cudaSuccess) std::free(data);
  check_cuda(code, "cudaHostRegister");
  return {data, bytes, [](void* freed, std::size_t /*bytes*/) {
            cudaHostUnregister(freed);
            std::free(freed);
          }};
}

Buffer managed_memory(std::size_t bytes, unsigned flags) {
  if (managed_bytes_live + bytes > kManagedLimitBytes || bytes > free_for_managed()) {
    throw Error(
        Exit::RunFailed,
        strf("{} more of managed memory would be over what is free, or over our limit of {}",
             format_bytes(bytes), format_bytes(kManagedLimitBytes)));
  }
  void* data = nullptr;
  JX_CUDA(cudaMallocManaged(&data, bytes, flags));
  managed_bytes_live += bytes;
  return {data, bytes, [](void* freed, std::size_t freed_bytes) {
            cudaFree(freed);
            managed_bytes_live -= freed_bytes;
          }};
}

void* device_address(const Buffer& host) {
  void* address = nullptr;
  JX_CUDA(cudaHostGetDevicePointer(&address, host.data(), 0));
  return address;
}

void copy_and_wait(void* to, const void* from, std::size_t bytes, cudaStream_t stream) {
  JX_CUDA(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream));
  JX_CUDA(cudaStreamSynchronize(stream));
}

}  // namespace jx
