#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "gpu/cuda/error.hpp"

namespace jx {

/// Owns memory of any kind. Freeing it may block, and no GPU work may still be using it.
class Buffer {
 public:
  using Release = void (*)(void* data, std::size_t bytes);

  Buffer() = default;
  Buffer(void* data, std::size_t bytes, Release release) : data_(data, Deleter{bytes, release}) {}

  void* data() const { return data_.get(); }
  std::size_t bytes() const { return data_.get_deleter().bytes; }

  template <class T>
  T* as() const {
    return static_cast<T*>(data());
  }

 private:
  struct Deleter {
    std::size_t bytes;
    Release release;
    void operator()(void* data) const { release(data, bytes); }
  };
  std::unique_ptr<void, Deleter> data_{nullptr, Deleter{0, nullptr}};
};

/// cudaMalloc.
Buffer device_memory(std::size_t bytes);

/// malloc.
Buffer pageable_memory(std::size_t bytes);

/// cudaHostAlloc with the given flags.
Buffer pinned_memory(std::size_t bytes, unsigned flags = cudaHostAllocDefault);

/// Whole pages of the heap, then cudaHostRegister with cudaHostRegisterMapped.
Buffer registered_memory(std::size_t bytes);

/// cudaMallocManaged. Throws rather than go over kManagedLimitBytes in all, or over what is free.
Buffer managed_memory(std::size_t bytes, unsigned flags = cudaMemAttachGlobal);

/// The address by which the GPU reaches mapped or registered host memory.
void* device_address(const Buffer& host);

/// Copies in either direction, after the stream's earlier work. Blocks.
void copy_and_wait(void* to, const void* from, std::size_t bytes, cudaStream_t stream);

/// Blocks.
template <class T>
Buffer upload(const std::vector<T>& values, cudaStream_t stream) {
  Buffer buffer = device_memory(values.size() * sizeof(T));
  copy_and_wait(buffer.data(), values.data(), buffer.bytes(), stream);
  return buffer;
}

/// Blocks.
template <class T>
std::vector<T> download(const Buffer& buffer, cudaStream_t stream) {
  std::vector<T> values(buffer.bytes() / sizeof(T));
  copy_and_wait(values.data(), buffer.data(), buffer.bytes(), stream);
  return values;
}

}  // namespace jx
