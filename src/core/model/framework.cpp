#include "core/model/framework.hpp"

#include "base/text.hpp"

namespace jx {

Framework framework_of(bool is_python, const std::string& library) {
  if (!is_python) return Framework::Cuda;
  if (starts_with(library, "libjetson-") || starts_with(library, "jetson_")) {
    return Framework::JetsonUtils;
  }
  if (library == "pycuda") return Framework::PyCuda;
  if (library == "cuda") return Framework::CudaPython;
  if (library == "onnxruntime" || starts_with(library, "libonnxruntime")) {
    return Framework::OnnxRuntime;
  }
  if (library == "torch") return Framework::PyTorch;
  return starts_with(library, "cupy") ? Framework::CuPy : Framework::Cuda;
}

bool is_tensorrt(const std::string& library) {
  const auto starts = [&](const char* prefix) { return starts_with(library, prefix); };
  // Others' libraries start with libtensorrt too, such as Autoware's nodes.
  return starts("libnvinfer") || starts("libmyelin") || starts("libtensorrt_rtx") ||
         library == "tensorrt" || (starts("tensorrt_") && ends_with(library, "_libs"));
}

bool borrows_streams(const std::string& library) {
  return is_tensorrt(library) || starts_with(library, "libcublas") ||
         starts_with(library, "libcudnn");
}

}  // namespace jx
