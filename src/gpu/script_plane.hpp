#pragma once

#include "commands/scenario/plan.hpp"
#include "gpu/cuda/memory.hpp"
#include "gpu/cuda/stream.hpp"
#include "gpu/kernels/paint_job.hpp"

namespace jx {

/// Where a plane's bytes are: in linear memory, or in an array.
struct PlaneView {
  std::uint8_t* address = nullptr;
  std::size_t pitch = 0;
  cudaArray_t array = nullptr;
  cudaSurfaceObject_t surface = 0;
  int channels = 1;
  Size2d size;

  /// Describes rows to a kernel. `flat` treats the address or the array's handle as unpadded rows.
  Rows rows(int first, int count, bool flat) const;
};

/// Owns a surface object over an array.
class Surface {
 public:
  explicit Surface(cudaArray_t array);
  Surface(const Surface&) = delete;
  Surface& operator=(const Surface&) = delete;
  ~Surface() { cudaDestroySurfaceObject(handle_); }

  cudaSurfaceObject_t get() const { return handle_; }

 private:
  cudaSurfaceObject_t handle_ = 0;
};

/// A plane allocated in the current context. Freeing it may block.
class PlaneMemory {
 public:
  /// `pageable` is the memory of a pageable plane, and stays the caller's.
  PlaneMemory(const Plane& plane, std::uint8_t* pageable);

  const PlaneView& view() const { return view_; }

 private:
  Buffer memory_;
  std::optional<Surface> surface_;
  PlaneView view_;
};

/// Enqueues the test card plus `stamp`, on the whole plane.
void paint_plane(const PlaneView& plane, std::uint8_t stamp, cudaStream_t stream);

/// The copy that a program would make: a 2D one only for padded rows, and not even then if `flat`.
/// With no stream it is the synchronous form.
void copy_rows(const PlaneView& from, int from_row, const PlaneView& to, int to_row, int count,
               bool flat, std::optional<cudaStream_t> stream);

}  // namespace jx
