#pragma once

#include <memory>

#include "gpu/cuda/error.hpp"

namespace jx {

/// Frees with a CUDA call and ignores its error, which can only repeat an earlier one.
template <auto Free>
struct CudaDeleter {
  template <class T>
  void operator()(T* handle) const {
    Free(handle);
  }
};

class Stream {
 public:
  explicit Stream(unsigned flags = cudaStreamNonBlocking);
  cudaStream_t get() const { return handle_.get(); }

  /// Blocks until the stream is idle.
  void synchronize() const;

 private:
  std::unique_ptr<CUstream_st, CudaDeleter<cudaStreamDestroy>> handle_;
};

class Event {
 public:
  explicit Event(unsigned flags = cudaEventDefault);
  cudaEvent_t get() const { return handle_.get(); }

  /// Does not block.
  void record(cudaStream_t stream) const;

  /// Does not block.
  bool has_happened() const;

  /// Both events must have happened.
  double us_since(const Event& earlier) const;

 private:
  std::unique_ptr<CUevent_st, CudaDeleter<cudaEventDestroy>> handle_;
};

}  // namespace jx
