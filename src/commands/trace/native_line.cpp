#include "commands/trace/native_line.hpp"

#include <regex>

#include "base/checksum.hpp"
#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/text.hpp"
#include "core/model/symbols.hpp"

namespace jx {
namespace {

using Patterns = std::initializer_list<std::string_view>;

bool starts_with_any(const std::string& text, Patterns prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return starts_with(text, prefix); });
}

/// GStreamer's own libraries end in -1.0. A plugin is the user's unless it is a stock one, and a
/// component in ROS's container always is.
bool is_framework(const std::string& module) {
  static const std::vector<std::string> prefixes = split(
      "libcublas libcudnn libcufft libcurand libcusolver libcusparse libcudla libnpp libnccl "
      "libnvjpeg libnvrtc libnvinfer libnvonnxparser libnvparsers libmyelin libtensorrt_rtx "
      "libtorch "
      "libc10 libnvds libnvbuf libnvvpi libgstnv libgstcoreelements libgstapp. libgstvideo "
      "libgstplayback libglib- libgobject- libffi libopencv_ libonnxruntime libjetson-utils "
      "libjetson-inference libstdc++ libgomp librcl librmw libroscpp libclass_loader "
      "libcomponent_manager component_container",
      ' ');
  const std::string name = file_name(module);
  return is_cuda_or_system(module) || name.find("-1.0.so") != std::string::npos ||
         std::any_of(prefixes.begin(), prefixes.end(),
                     [&](const std::string& prefix) { return starts_with(name, prefix); });
}

/// Such code is compiled into the user's own program.
bool is_library_header(const std::string& file) {
  const Patterns parts = {"/usr/include/",   "/usr/local/include/", "/usr/local/cuda",
                          "/include/c++/",   "/include/cuda",       "/include/crt/",
                          "/include/cccl/",  "/include/thrust/",    "/include/cub/",
                          "/torch/include/", "/include/ATen/",      "/include/c10/",
                          "/include/torch/", "/opencv2/",           "/jetson-utils/cuda/",
                          "/tmpxft_",        ".cudafe1.",           "/include/rclcpp"};
  // Workspaces are kept in /opt/ros too, beside the distributions.
  static const std::regex of_ros("/opt/ros/[a-z]+/include/.*");
  return std::regex_match(file, of_ros) ||
         std::any_of(parts.begin(), parts.end(),
                     [&](std::string_view part) { return file.find(part) != std::string::npos; });
}

/// A line decides where there is one: a lambda's code carries the name of the std::function round
/// it.
bool is_library_code(const SourcePlace& place) {
  if (!place.file.empty()) return is_library_header(place.file);
  return place.function == "_start" ||
         starts_with_any(short_name(place.function), {"std::", "thrust::", "rclcpp::"});
}

/// The static runtime is in the user's program too, with its public names and no lines.
bool is_runtime_entry(const SourcePlace& place) {
  const std::string& name = place.function;
  const std::size_t start = starts_with(name, "__") ? 2 : 0;
  return place.file.empty() && name.size() > start + 4 && name.compare(start, 4, "cuda") == 0 &&
         std::isupper(static_cast<unsigned char>(name[start + 4])) != 0;
}

/// nvcc makes of `kernel<<<...>>>` a call of a host function with the kernel's own name and lines,
/// which calls a stub. An optimiser may leave either out of the stack, so the name decides.
bool is_kernels_host_function(const SourcePlace& place, const std::string& kernel,
                              bool after_stub) {
  if (kernel.empty()) return false;
  if (demangled(place.function) == demangled(kernel)) return true;
  // A static function that is inlined has only its plain name.
  return after_stub && !starts_with(place.function, "_Z") &&
         ends_with("::" + short_name(kernel), "::" + short_name(place.function));
}

constexpr std::string_view kStubPrefix = "__device_stub_";

/// nvcc names a stub after its kernel's symbol. The wrapper round a template's has the plain name.
std::string kernel_of_stub(const std::string& stub) {
  const std::string name = demangled(stub);
  const std::size_t start = name.find(kStubPrefix) + kStubPrefix.size();
  return name.substr(start, name.find_first_of("(<", start) - start);
}

struct OwnPlace {
  const NativeFrame* frame;
  SourcePlace place;
};

/// The places on the stack that are the user's, innermost first.
std::vector<OwnPlace> candidates_in(const Site& site, const std::vector<std::string>& own_code,
                                    SourceLookup& lookup) {
  std::vector<OwnPlace> candidates;
  bool after_stub = false;
  std::string kernel = site.kernel;  // A sample that finds a thread in a launch comes with none.
  for (const NativeFrame& frame : site.frames) {
    const auto is_named = [&](const std::string& own) {
      const std::string name = file_name(frame.module);
      return starts_with(name, own) || starts_with(name, "lib" + own);
    };
    if (is_framework(frame.module) && (is_cuda_or_system(frame.module) ||
                                       std::none_of(own_code.begin(), own_code.end(), is_named))) {
      continue;
    }
    for (const SourcePlace& place : lookup.places_of(frame)) {
      const bool is_stub = place.function.find(kStubPrefix) != std::string::npos;
      if (is_stub && kernel.empty()) kernel = kernel_of_stub(place.function);
      if (is_runtime_entry(place)) {
        candidates.clear();  // What is inside the entry has no names, or those of its neighbours.
      } else if (!is_stub && !is_kernels_host_function(place, kernel, after_stub) &&
                 !is_library_code(place)) {
        candidates.push_back({&frame, place});
      }
      after_stub = is_stub;
    }
  }
  return candidates;
}

}  // namespace

bool is_cuda_or_system(const std::string& module) {
  return starts_with_any(file_name(module),
                         {"libcuda.", "libcudart", "libcupti", "libjetson-xfer", "libnvidia-",
                          "libc.", "libc-", "libm.", "libm-", "libpthread", "linux-vdso", "ld-"});
}

void find_native_line(Site& site, const std::vector<std::string>& own_code, SourceLookup& lookup) {
  const std::vector<OwnPlace> candidates = candidates_in(site, own_code, lookup);
  const NativeFrame& innermost = site.frames.front();
  const OwnPlace chosen =
      candidates.empty() ? OwnPlace{&innermost, {innermost.symbol}} : candidates.front();
  site.module = file_name(chosen.frame->module);
  site.file = chosen.place.file;
  site.line = chosen.place.line;
  site.function = chosen.place.function;
  const bool has_lines = std::any_of(candidates.begin(), candidates.end(),
                                     [](const OwnPlace& one) { return !one.place.file.empty(); });
  for (const OwnPlace& one : candidates) {
    if (has_lines && one.place.file.empty()) continue;
    site.path.push_back(
        {one.place.file, one.place.line, one.place.function, file_name(one.frame->module)});
  }
  if (!site.function.empty()) return;
  // With no symbols, the innermost frame may be the runtime's and the same for every caller.
  std::vector<std::uint64_t> addresses;
  for (const NativeFrame& frame : site.frames) {
    if (frame.module == chosen.frame->module) addresses.push_back(frame.address);
  }
  site.function = strf("unnamed call {:06x}",
                       checksum(addresses.data(), addresses.size() * sizeof(std::uint64_t)) >> 40U);
}

}  // namespace jx
