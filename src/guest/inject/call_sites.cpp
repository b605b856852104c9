#include "guest/inject/call_sites.hpp"

#include <dlfcn.h>
#include <link.h>

#include <cstdlib>

#include "guest/guard/known_stacks.hpp"
#include "guest/inject/python_frames.hpp"
#include "guest/inject/recorder.hpp"

namespace jx::inject {
namespace {

/// The working directory may change, and the tracer has another.
std::string absolute(const std::string& path) {
  char* real = path.empty() || path[0] == '/' ? nullptr : ::realpath(path.c_str(), nullptr);
  std::string full = real != nullptr ? real : path;
  std::free(real);
  return full;
}

std::vector<NativeFrame> frames_of(const CallStack& stack) {
  std::vector<NativeFrame> frames;
  for (std::size_t i = 0; i < stack.depth; ++i) {
    const Address address = stack.addresses[i];
    Dl_info info{};
    link_map* map = nullptr;
    if (::dladdr1(pointer_to(address), &info, reinterpret_cast<void**>(&map), RTLD_DL_LINKMAP) ==
        0) {
      continue;
    }
    char* program = *map->l_name == '\0' ? ::realpath("/proc/self/exe", nullptr) : nullptr;
    frames.push_back({program != nullptr ? program : absolute(map->l_name), address - map->l_addr,
                      info.dli_sname != nullptr ? info.dli_sname : ""});
    std::free(program);
  }
  return frames;
}

const PythonFrames& python() {
  static const PythonFrames* const reader = [] {
    const auto* made = new PythonFrames;
    if (!made->unknown_version().empty()) {
      recorder().add(Tag::Note, Note{NoteKind::UnknownPython, 0, made->unknown_version()});
    }
    return made;
  }();
  return *reader;
}

template <class TakeStack>
std::uint32_t site_number(std::uint32_t function, TakeStack take_stack) {
  Site site;
  // Unwinding costs tens of microseconds under PyTorch, so a Python line pays for it only once.
  if (const auto line = python().users_line()) {
    const std::string key =
        line->file + ':' + std::to_string(line->line) + ':' + std::to_string(function);
    return recorder().site_number(key, [&] {
      site.python = true;
      site.file = absolute(line->file);
      site.line = static_cast<std::uint32_t>(std::max(0, line->line));
      site.function = line->function;
      site.frames = frames_of(take_stack());
      return site;
    });
  }
  const CallStack stack = take_stack();
  const std::string key(reinterpret_cast<const char*>(stack.addresses.data()),
                        stack.depth * sizeof(std::uintptr_t));
  return recorder().site_number(key, [&] {
    site.frames = frames_of(stack);
    return site;
  });
}

}  // namespace

std::uint32_t current_site(std::uint32_t function) {
  static auto* const stacks = new KnownStacks;
  return site_number(function, [] { return stacks->current(); });
}

std::uint32_t site_of_stack(const CallStack& stack) {
  return site_number(0, [&] { return stack; });
}

}  // namespace jx::inject
