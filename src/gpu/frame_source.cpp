#include "gpu/frame_source.hpp"

namespace jx {
namespace {

class Camera : public FrameSource {
 public:
  explicit Camera(std::vector<PlaneView> planes) : planes_(std::move(planes)) {}

  std::vector<PlaneView> acquire() override {
    stream_.synchronize();
    return planes_;
  }

  void release(std::optional<cudaStream_t> stream, std::uint8_t stamp) override {
    if (stream) {
      released_.record(*stream);
      JX_CUDA(cudaStreamWaitEvent(stream_.get(), released_.get(), 0));
    }
    for (const PlaneView& plane : planes_) paint_plane(plane, stamp, stream_.get());
  }

 private:
  std::vector<PlaneView> planes_;
  Stream stream_;
  Event released_;
};

}  // namespace

std::unique_ptr<FrameSource> make_camera(std::vector<PlaneView> planes) {
  return std::make_unique<Camera>(std::move(planes));
}

}  // namespace jx
