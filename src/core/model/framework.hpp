#pragma once

#include <array>
#include <string>

namespace jx {

/// Whose terms advice and examples are given in.
enum class Framework { Cuda, PyTorch, CuPy, JetsonUtils, Script, PyCuda, CudaPython, OnnxRuntime };

/// A text for each Framework, or null.
using ByFramework = std::array<const char*, 8>;

/// The texts for the users of Python's thinner bindings.
struct Bindings {
  const char* pycuda = nullptr;
  const char* cuda_python = nullptr;
  const char* onnx_runtime = nullptr;
  const char* jetson_utils = nullptr;
};

constexpr ByFramework with(const ByFramework& texts, Bindings more) {
  return {texts[0], texts[1],    texts[2],         more.jetson_utils,
          texts[4], more.pycuda, more.cuda_python, more.onnx_runtime};
}

inline const char* text_for(Framework framework, const ByFramework& texts) {
  return texts.at(static_cast<std::size_t>(framework));
}

/// `library` is the one that called CUDA.
Framework framework_of(bool is_python, const std::string& library);

/// Whether a site's library is a part of TensorRT, as a system's library or as pip's package.
bool is_tensorrt(const std::string& library);

/// TensorRT, cuBLAS and cuDNN work in streams and buffers that their user has from another library.
bool borrows_streams(const std::string& library);

/// The framework in which to advise on one of a program's sites or lines. Where its own library
/// only borrows streams, that is the first framework among all of them.
template <class Place, class Places>
Framework framework_at(const Place& place, const Places& all) {
  if (!borrows_streams(place.library)) return framework_of(place.python, place.library);
  for (const auto& other : all) {
    const Framework framework = framework_of(other.python, other.library);
    if (framework != Framework::Cuda) return framework;
  }
  return Framework::Cuda;
}

}  // namespace jx
