#include "guest/inject/call_sites.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>

#include "guest/guard/known_stacks.hpp"
#include "guest/inject/recent_answers.hpp"
#include "guest/inject/recorder.hpp"

namespace jx::inject {
namespace {

std::string real_path(const std::string& path) {
  char* real = ::realpath(path.c_str(), nullptr);
  std::string full = real != nullptr ? real : path;
  std::free(real);
  return full;
}

/// The loader searches a large library's symbols one by one, so its answers are kept.
std::optional<NativeFrame> frame_at(Address address) {
  static auto* const known = new std::pair<std::mutex, std::unordered_map<Address, NativeFrame>>;
  void* module = nullptr;
  std::unique_lock<std::mutex> lock(known->first);
  if (const auto found = known->second.find(address); found != known->second.end())
    return found->second;
  lock.unlock();
  Dl_info info{};
  if (::dladdr1(pointer_to(address), &info, &module, RTLD_DL_LINKMAP) == 0) return std::nullopt;
  const auto& map = *static_cast<const link_map*>(module);
  const NativeFrame frame{module_path(map.l_name), address - map.l_addr,
                          info.dli_sname != nullptr ? info.dli_sname : ""};
  lock.lock();
  return known->second[address] = frame;
}

std::vector<NativeFrame> frames_of(const CallStack& stack, std::size_t most) {
  std::vector<NativeFrame> frames;
  for (std::size_t i = 0; i < std::min(stack.depth, most); ++i) {
    if (auto frame = frame_at(stack.addresses[i])) frames.push_back(std::move(*frame));
  }
  return frames;
}

JX_SELDOM const PythonFrames* find_python() {
  const auto* made = new PythonFrames;
  if (!made->unknown_version().empty())
    recorder().add(Tag::Note, Note{NoteKind::UnknownPython, 0, made->unknown_version()});
  return made;
}

bool has_part(const std::string& path, const char* part) {
  return path.find(part) != std::string::npos;
}

/// Takes the user's code to be what is outside any installed package, or NVIDIA's libraries. All of
/// the user's frames count, so a helper that is called from two lines is two lines.
std::pair<Site, std::uint32_t> with_likely_line(Site site) {
  std::string line;
  for (const NativeFrame& frame : site.frames) {
    line += std::to_string(frame.address);
    if (is_nvidias_library(frame.module)) line.clear();
  }
  if (!site.python_frames.empty()) line.clear();
  for (const PythonFrame& frame : site.python_frames) {
    if (!has_part(frame.file, "-packages/") || &frame == &site.python_frames.back())
      line += frame.file + std::to_string(frame.line);
  }
  return {std::move(site), static_cast<std::uint32_t>(std::hash<std::string>()(line) | 1U)};
}

RecentAnswers<SiteAndLine> recent_sites;

template <class Make>
SiteAndLine site_with(std::uint64_t key, Make make) {
  return recent_sites.get(key, [&] { return recorder().site_with(key, make); });
}

/// A stack takes much room, so this has a frame of its own.
template <class TakeStack>
JX_APART SiteAndLine native_site_of(const char* kernel, TakeStack take_stack) {
  const CallStack stack = take_stack();
  std::uint64_t key = 0;
  for (std::size_t i = 0; i < stack.depth; ++i) key = hash_with(key, stack.addresses[i]);
  return site_with(key, [&] {
    Site site;
    site.frames = frames_of(stack, stack.depth);
    if (kernel != nullptr) site.kernel = kernel;
    return with_likely_line(std::move(site));
  });
}

/// `form` tells apart the calls that one Python line makes, since each may come through another
/// library.
template <class TakeStack>
SiteAndLine site_of(const DriverCall* form, const char* kernel, TakeStack take_stack) {
  // Unwinding costs tens of microseconds under PyTorch, so a Python stack pays for it only once.
  if (const std::uint64_t key = python().stack_key()) {
    return site_with(hash_with(key, address_of(form)), [&] {
      constexpr std::size_t kFramesToTheLibrary = 32;
      Site site;
      site.frames = frames_of(take_stack(), kFramesToTheLibrary);
      site.python_frames = python().stack();
      for (PythonFrame& frame : site.python_frames) frame.file = absolute_path(frame.file);
      return with_likely_line(std::move(site));
    });
  }
  return native_site_of(kernel, take_stack);
}

}  // namespace

std::string absolute_path(const std::string& path) {
  return path.empty() || path[0] == '/' || path[0] == '<' ? path : real_path(path);
}

std::string module_path(const std::string& loaders_name) {
  return loaders_name.empty() ? real_path("/proc/self/exe") : absolute_path(loaders_name);
}

bool is_nvidias_library(const std::string& path) {
  return has_part(path, "/libcu") || has_part(path, "/libnv") || has_part(path, "/libtensorrt");
}

const PythonFrames& python() {
  static const PythonFrames* const reader = find_python();
  return *reader;
}

SiteAndLine current_site_and_line(const Interception& call) {
  return site_of(&call.form, call.kernel, [] {
    static auto* const stacks = new KnownStacks;
    return stacks->current();
  });
}

std::uint32_t site_of_stack(const CallStack& stack) {
  return site_of(nullptr, nullptr, [&] { return stack; }).site;
}

}  // namespace jx::inject
