#include "gpu/frame_source.hpp"

#if __has_include(<EGL/egl.h>)

#define EGL_NO_X11  // older headers would otherwise need X11's
#include <cudaEGL.h>

#include <array>
#include <list>
#include <utility>

#include "base/format.hpp"
#include "base/os/symbols.hpp"
#include "gpu/cuda/device.hpp"
#include "gpu/cuda/driver.hpp"

namespace jx {
namespace {

// Headers from before these extensions lack the names.
constexpr EGLint kCudaDeviceAttribute = 0x323a;  // EGL_CUDA_DEVICE_NV
constexpr EGLint kSupportReuse = 0x3335;         // EGL_SUPPORT_REUSE_NV
constexpr unsigned kAcquireTimeoutUs = 2000000;

[[noreturn]] void no_egl(const std::string& why) {
  throw Error(Exit::RunFailed, why);
}

/// libEGL is opened at run time, so that the program needs it for nothing else.
template <class Function>
Function egl_function(const char* name) {
  using Lookup = void* (*)(const char*);
  const auto lookup = reinterpret_cast<Lookup>(find_symbol("libEGL.so.1", "eglGetProcAddress"));
  if (lookup == nullptr) no_egl("libEGL.so.1 is not installed");
  void* function = lookup(name);
  if (function == nullptr) no_egl(strf("EGL has no {}", name));
  return reinterpret_cast<Function>(function);
}

/// The display of the EGL device that is our CUDA device. It needs no screen.
EGLDisplay open_display() {
  std::array<EGLDeviceEXT, 32> devices{};
  EGLint count = 0;
  egl_function<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT")(devices.size(), devices.data(),
                                                                &count);
  for (std::size_t i = 0; i < static_cast<std::size_t>(count); ++i) {
    EGLAttrib number = -1;
    egl_function<PFNEGLQUERYDEVICEATTRIBEXTPROC>("eglQueryDeviceAttribEXT")(
        devices[i], kCudaDeviceAttribute, &number);
    if (number != current_device()) continue;
    EGLDisplay display = egl_function<PFNEGLGETPLATFORMDISPLAYEXTPROC>("eglGetPlatformDisplayEXT")(
        EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr);
    if (egl_function<decltype(&eglInitialize)>("eglInitialize")(display, nullptr, nullptr) != 0) {
      return display;
    }
  }
  no_egl("EGL has no device for this GPU");
}

CUeglFrame describe_frame(const std::vector<PlaneView>& planes) {
  const PlaneView& luma = planes.front();
  CUeglFrame frame{};
  frame.frameType = luma.array != nullptr ? CU_EGL_FRAME_TYPE_ARRAY : CU_EGL_FRAME_TYPE_PITCH;
  for (const PlaneView& plane : planes) {
    frame.frame.pPitch[frame.planeCount++] =
        plane.array != nullptr ? static_cast<void*>(plane.array) : plane.address;
  }
  frame.width = static_cast<unsigned>(luma.size.width);
  frame.height = static_cast<unsigned>(luma.size.height);
  frame.depth = 1;
  frame.pitch = luma.array != nullptr ? 0 : static_cast<unsigned>(luma.pitch);
  frame.numChannels = 1;
  frame.eglColorFormat = CU_EGL_COLOR_FORMAT_YUV420_SEMIPLANAR;
  frame.cuFormat = CU_AD_FORMAT_UNSIGNED_INT8;
  return frame;
}

/// CUDA is both the producer and the consumer.
class EglStream : public FrameSource {
 public:
  explicit EglStream(std::vector<PlaneView> planes)
      : planes_(std::move(planes)), display_(open_display()) {
    // With reuse, a release would keep the last frame and a late acquire would return it again.
    const std::array<EGLint, 5> attributes = {EGL_STREAM_FIFO_LENGTH_KHR, 1, kSupportReuse,
                                              EGL_FALSE, EGL_NONE};
    stream_ =
        egl_function<PFNEGLCREATESTREAMKHRPROC>("eglCreateStreamKHR")(display_, attributes.data());
    if (stream_ == nullptr) no_egl("eglCreateStreamKHR failed");
    const Size2d size = planes_.front().size;
    JX_DRIVER(cuEGLStreamConsumerConnect, &consumer_, stream_);
    JX_DRIVER(cuEGLStreamProducerConnect, &producer_, stream_, size.width, size.height);
    present();
  }

  ~EglStream() override {
    try {
      if (resource_ != nullptr) give_back(std::nullopt);
      JX_DRIVER(cuEGLStreamProducerDisconnect, &producer_);
      JX_DRIVER(cuEGLStreamConsumerDisconnect, &consumer_);
      egl_function<PFNEGLDESTROYSTREAMKHRPROC>("eglDestroyStreamKHR")(display_, stream_);
    } catch (const Error&) {  // after a fault every call fails, and the process is about to end
    }
  }

  std::vector<PlaneView> acquire() override {
    if (refill_with_) refill(*std::exchange(refill_with_, std::nullopt));
    CUstream stream = consumer_stream_.get();
    JX_DRIVER(cuEGLStreamConsumerAcquireFrame, &consumer_, &resource_, &stream, kAcquireTimeoutUs);
    consumer_stream_.synchronize();
    CUeglFrame frame{};
    JX_DRIVER(cuGraphicsResourceGetMappedEglFrame, &frame, resource_, 0, 0);
    std::vector<PlaneView> views = planes_;
    for (std::size_t i = 0; i < views.size(); ++i) {
      if (frame.frameType == CU_EGL_FRAME_TYPE_ARRAY) {
        views[i].array = reinterpret_cast<cudaArray_t>(frame.frame.pArray[i]);
        surfaces_.emplace_back(views[i].array);
        views[i].surface = surfaces_.back().get();
      } else {
        views[i].address = static_cast<std::uint8_t*>(frame.frame.pPitch[i]);
        views[i].pitch = frame.pitch;
      }
    }
    return views;
  }

  void release(std::optional<cudaStream_t> stream, std::uint8_t stamp) override {
    give_back(stream);
    refill_with_ = stamp;
  }

 private:
  void present() {
    CUstream stream = producer_stream_.get();
    JX_DRIVER(cuEGLStreamProducerPresentFrame, &producer_, describe_frame(planes_), &stream);
  }

  void give_back(std::optional<cudaStream_t> after) {
    CUstream stream = after.value_or(consumer_stream_.get());
    JX_DRIVER(cuEGLStreamConsumerReleaseFrame, &consumer_, std::exchange(resource_, nullptr),
              &stream);
  }

  void refill(std::uint8_t stamp) {
    CUstream stream = producer_stream_.get();
    CUeglFrame returned{};
    JX_DRIVER(cuEGLStreamProducerReturnFrame, &producer_, &returned, &stream);
    for (const PlaneView& plane : planes_) paint_plane(plane, stamp, stream);
    present();
  }

  std::vector<PlaneView> planes_;
  EGLDisplay display_;
  EGLStreamKHR stream_ = nullptr;
  CUeglStreamConnection consumer_ = nullptr;
  CUeglStreamConnection producer_ = nullptr;
  CUgraphicsResource resource_ = nullptr;
  Stream consumer_stream_;
  Stream producer_stream_;
  std::list<Surface> surfaces_;  ///< A kernel may outlast its frame, so no surface is freed early.
  std::optional<std::uint8_t> refill_with_;
};

}  // namespace

std::unique_ptr<FrameSource> make_egl_stream(std::vector<PlaneView> planes) {
  return std::make_unique<EglStream>(std::move(planes));
}

}  // namespace jx

#else

namespace jx {

std::unique_ptr<FrameSource> make_egl_stream(std::vector<PlaneView> /*planes*/) {
  throw Error(Exit::RunFailed, "this jetson-xfer was built without EGL's headers");
}

}  // namespace jx

#endif
