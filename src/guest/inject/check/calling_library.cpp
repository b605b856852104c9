#include "guest/inject/check/calling_library.hpp"

#include "guest/guard/call_stack.hpp"
#include "guest/inject/loaded_library.hpp"

namespace jx::inject {
namespace {

bool starts_with_any(std::string_view name, std::initializer_list<std::string_view> starts) {
  return std::any_of(starts.begin(), starts.end(),
                     [&](std::string_view start) { return name.substr(0, start.size()) == start; });
}

std::string calling_file() {
  const std::vector<LoadedLibrary> loaded = LoadedLibrary::all_named();
  const CallStack stack = current_stack();
  for (std::size_t i = 0; i < stack.depth; ++i) {
    const auto file = std::find_if(loaded.begin(), loaded.end(), [&](const LoadedLibrary& some) {
      return !some.segment_around(stack.addresses[i]).empty();
    });
    if (file == loaded.end()) continue;
    const std::string path = file->path();
    std::string name = path.substr(path.rfind('/') + 1);
    if (!starts_with_any(name, {"libjetson-xfer-inject", "libcuda.so", "libcudart", "libcupti"}))
      return name;
  }
  return "";
}

}  // namespace

Author author_of_caller() {
  const std::string name = calling_file();
  if (starts_with_any(name, {"libtorch_cuda"})) return Author::PyTorch;
  return starts_with_any(name, {"libcudnn", "libcublas", "libnvinfer.", "libnvinfer_lean",
                                "libtensorrt", "libmyelin"})
             ? Author::Library
             : Author::Anyone;
}

bool caller_keeps_its_memory() {
  return starts_with_any(calling_file(), {"libcudnn", "libcublas", "libcufft", "libcusparse",
                                          "libcusolver", "libnccl"});
}

}  // namespace jx::inject
