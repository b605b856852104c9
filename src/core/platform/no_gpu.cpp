#include "core/platform/no_gpu.hpp"

#include "base/format.hpp"

namespace jx {
namespace {

struct Wording {
  const char* cause;
  const char* remedy;
  const char* jetson_remedy;
};

Wording wording_for(NoGpu cause) {
  constexpr const char* kJetsonAccess =
      "On a Jetson, install CUDA with 'sudo apt install nvidia-jetpack', join the video group "
      "with 'sudo usermod -aG video $USER' and log in again, and start a container with "
      "'--runtime nvidia'.";
  switch (cause) {
    case NoGpu::BuiltWithoutCuda:
      return {
          "this jetson-xfer was built without CUDA",
          "Install NVIDIA's CUDA Toolkit, or name its nvcc in CUDACXX, and build again.",
          "On a Jetson, install CUDA with 'sudo apt install nvidia-jetpack' and build again. "
          "To run it you must be in the video group, and a container needs '--runtime nvidia'."};
    case NoGpu::NoDriver:
      return {"no NVIDIA driver is installed",
              "Install the driver; in a container, start it with '--gpus all'.", kJetsonAccess};
    case NoGpu::OldDriver:
      return {"the NVIDIA driver is too old for this build",
              "Update the driver, or build with an older CUDA Toolkit.",
              "On a Jetson, build with the CUDA of this board's own nvidia-jetpack, and start a "
              "container with '--runtime nvidia' as a user in the video group."};
    case NoGpu::NoDevice:
      return {"the driver finds no CUDA device", "Check nvidia-smi and CUDA_VISIBLE_DEVICES.",
              kJetsonAccess};
    case NoGpu::Unusable:
      break;
  }
  return {"the GPU cannot be used", "Check that nvidia-smi works and that the GPU is free.",
          kJetsonAccess};
}

}  // namespace

Error no_gpu_error(NoGpu cause, const std::string& detail, const Board& board) {
  const Wording wording = wording_for(cause);
  return {Exit::CannotRun, strf("cannot run here: {}{}. {}", wording.cause,
                                detail.empty() ? "" : " (" + detail + ")",
                                board.is_jetson ? wording.jetson_remedy : wording.remedy)};
}

}  // namespace jx
