#pragma once

#include "gpu/script_plane.hpp"

namespace jx {

/// The producer of one slot of a ring of frames. The frame starts out filled and with the producer.
class FrameSource {
 public:
  virtual ~FrameSource() = default;

  /// Blocks until the frame is filled, and returns its planes.
  virtual std::vector<PlaneView> acquire() = 0;

  /// The producer refills the frame with `stamp`: after the stream's work so far, or else at once.
  virtual void release(std::optional<cudaStream_t> stream, std::uint8_t stamp) = 0;
};

/// Fills `planes` from a stream of its own, as a camera's DMA would.
std::unique_ptr<FrameSource> make_camera(std::vector<PlaneView> planes);

/// Passes NV12 `planes` through an EGLStream. Throws an Error that says why where there is none.
std::unique_ptr<FrameSource> make_egl_stream(std::vector<PlaneView> planes);

}  // namespace jx
