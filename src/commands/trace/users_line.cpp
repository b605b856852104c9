#include "commands/trace/users_line.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "base/checksum.hpp"
#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/text.hpp"
#include "commands/trace/privacy.hpp"
#include "commands/trace/source_lookup.hpp"

namespace jx {
namespace {

using Patterns = std::initializer_list<std::string_view>;

bool starts_with_any(const std::string& text, Patterns prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return starts_with(text, prefix); });
}

/// Every call passes through these, so none of them is the library that made it.
bool is_cuda_itself(const std::string& module) {
  return starts_with_any(file_name(module),
                         {"libcuda.", "libcudart", "libcupti", "libjetson-xfer", "libnvidia-"});
}

/// A fault's stack starts in these, with the signal's frame and perhaps a memcpy.
bool is_system(const std::string& module) {
  return starts_with_any(file_name(module), {"libc.", "libc-", "libpthread", "linux-vdso", "ld-"});
}

/// GStreamer's own libraries end in -1.0; a plugin is the user's unless it is a stock one.
bool is_framework(const std::string& module) {
  const std::string name = file_name(module);
  return is_cuda_itself(module) || is_system(module) || name.find("-1.0.so") != std::string::npos ||
         starts_with_any(name, {"libcublas",       "libcudnn",
                                "libcufft",        "libcurand",
                                "libcusolver",     "libcusparse",
                                "libcudla",        "libnpp",
                                "libnccl",         "libnvjpeg",
                                "libnvrtc",        "libnvinfer",
                                "libnvonnxparser", "libnvparsers",
                                "libmyelin",       "libtorch",
                                "libc10",          "libnvds",
                                "libnvbuf",        "libnvvpi",
                                "libgstnv",        "libgstcoreelements",
                                "libgstapp.",      "libgstvideo",
                                "libgstplayback",  "libglib-",
                                "libgobject-",     "libffi",
                                "libopencv_",      "libonnxruntime",
                                "libjetson-utils", "libjetson-inference",
                                "libstdc++",       "libgomp"});
}

/// Such code is compiled into the user's own program.
bool is_library_header(const std::string& file) {
  const Patterns parts = {
      "/usr/include/",   "/usr/local/include/", "/usr/local/cuda",     "/include/c++/",
      "/include/cuda",   "/include/crt/",       "/include/cccl/",      "/include/thrust/",
      "/include/cub/",   "/torch/include/",     "/include/ATen/",      "/include/c10/",
      "/include/torch/", "/opencv2/",           "/jetson-utils/cuda/", "/tmpxft_",
      ".cudafe1."};
  return std::any_of(parts.begin(), parts.end(),
                     [&](std::string_view part) { return file.find(part) != std::string::npos; });
}

/// A line decides where there is one: a lambda's code carries the name of the std::function round
/// it.
bool is_library_code(const SourcePlace& place) {
  if (!place.file.empty()) return is_library_header(place.file);
  return place.function == "_start" ||
         starts_with_any(short_name(place.function), {"__device_stub", "std::", "thrust::"});
}

/// The static runtime is in the user's program too, with its public names and no lines.
bool is_runtime_entry(const SourcePlace& place) {
  const std::string& name = place.function;
  const std::size_t start = starts_with(name, "__") ? 2 : 0;
  return place.file.empty() && name.size() > start + 4 && name.compare(start, 4, "cuda") == 0 &&
         std::isupper(static_cast<unsigned char>(name[start + 4])) != 0;
}

/// "torch" for a module of that package, and otherwise "libnvinfer".
std::string library_name(const std::string& module) {
  const std::size_t packages = module.rfind("-packages/");
  const std::string package =
      packages == std::string::npos ? "" : split(module.substr(packages + 10), '/').front();
  const std::string name = package.empty() || package == "nvidia" ? file_name(module) : package;
  return name == "cupy_backends" ? "cupy" : split(name, '.').front();
}

class Resolver {
 public:
  explicit Resolver(const std::vector<ProcessRecording>& processes) {
    std::map<std::string, std::set<std::uint64_t>> wanted;
    for (const ProcessRecording& process : processes) {
      for (const Site& site : process.sites) {
        for (const NativeFrame& frame : site.frames) {
          if (!site.python && !is_framework(frame.module))
            wanted[frame.module].insert(frame.address);
        }
      }
    }
    for (const auto& module : wanted) {
      places_[module.first] =
          look_up_addresses(module.first, {module.second.begin(), module.second.end()});
    }
  }

  void resolve(Site& site) {
    const std::vector<NativeFrame> frames = std::exchange(site.frames, {});
    const auto caller = std::find_if(frames.begin(), frames.end(), [](const NativeFrame& frame) {
      return !is_cuda_itself(frame.module) && !is_system(frame.module);
    });
    if (caller != frames.end()) site.library = library_name(caller->module);
    if (!site.python && caller != frames.end()) find_native_line({caller, frames.end()}, site);
    if (site.file.empty()) return;
    site.file = locate_source(site.file);
    site.text = text_of(site.file, site.line);
    if (site.file[0] != '<') site.file = anonymous_path(site.file);
  }

 private:
  struct Candidate {
    const NativeFrame* frame;
    SourcePlace place;
  };

  std::vector<Candidate> candidates_in(const std::vector<NativeFrame>& frames) {
    std::vector<Candidate> candidates;
    for (const NativeFrame& frame : frames) {
      if (is_framework(frame.module)) continue;
      std::vector<SourcePlace> places = places_[frame.module][frame.address];
      if (places.empty()) places.emplace_back();
      for (SourcePlace& place : places) {
        if (place.function.empty()) place.function = frame.symbol;
        // What is inside the runtime's entry has no names, or those of its neighbours.
        if (is_runtime_entry(place)) {
          candidates.clear();
        } else if (!is_library_code(place)) {
          candidates.push_back({&frame, place});
        }
      }
    }
    return candidates;
  }

  void find_native_line(const std::vector<NativeFrame>& frames, Site& site) {
    const std::vector<Candidate> candidates = candidates_in(frames);
    const Candidate chosen = candidates.empty()
                                 ? Candidate{&frames.front(), {frames.front().symbol, "", 0}}
                                 : candidates.front();
    site.module = file_name(chosen.frame->module);
    site.file = chosen.place.file;
    site.line = chosen.place.line;
    site.function = short_name(chosen.place.function);
    if (!site.function.empty()) return;
    // With no symbols, the innermost frame may be the runtime's and the same for every caller.
    std::vector<std::uint64_t> addresses;
    for (const NativeFrame& frame : frames) {
      if (frame.module == chosen.frame->module) addresses.push_back(frame.address);
    }
    site.function =
        strf("unnamed call {:06x}",
             checksum(addresses.data(), addresses.size() * sizeof(std::uint64_t)) >> 40U);
  }

  std::string text_of(const std::string& file, std::uint32_t line) {
    constexpr std::size_t kLongestText = 200;
    auto source = sources_.find(file);
    if (source == sources_.end()) {
      const std::string text = is_regular_file(file) ? read_system_file(file).value_or("") : "";
      source =
          sources_
              .emplace(file, split(text.substr(starts_with(text, "\xef\xbb\xbf") ? 3 : 0), '\n'))
              .first;
    }
    if (line == 0 || line > source->second.size()) return {};
    return without_names(trim(source->second[line - 1])).substr(0, kLongestText);
  }

  std::map<std::string, std::map<std::uint64_t, std::vector<SourcePlace>>> places_;
  std::map<std::string, std::vector<std::string>> sources_;
};

}  // namespace

void resolve_sites(std::vector<ProcessRecording>& processes) {
  Resolver resolver(processes);
  for (ProcessRecording& process : processes) {
    for (Site& site : process.sites) resolver.resolve(site);
    for (std::string& name : process.names) {
      name = short_name(name);
      // CUPTI's names for the driver's functions carry their version and their default stream.
      for (const std::string_view suffix : {"_ptsz", "_ptds", "_v2"}) {
        if (starts_with(name, "cu") && ends_with(name, suffix))
          name.resize(name.size() - suffix.size());
      }
    }
  }
}

}  // namespace jx
