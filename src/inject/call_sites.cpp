#include "inject/call_sites.hpp"

#include <dlfcn.h>
#include <link.h>
#include <unwind.h>

#include <array>
#include <cstdlib>

#include "inject/python_frames.hpp"
#include "inject/recorder.hpp"

namespace jx::inject {
namespace {

struct Stack {
  std::array<std::uintptr_t, 64> addresses;
  std::size_t depth;
};

Stack native_stack() {
  Stack stack{};
  ::_Unwind_Backtrace(
      [](_Unwind_Context* context, void* filled) {
        Stack& out = *static_cast<Stack*>(filled);
        out.addresses[out.depth++] = ::_Unwind_GetIP(context);
        return out.depth < out.addresses.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
      },
      &stack);
  return stack;
}

/// The working directory may change, and the tracer has another.
std::string absolute(const std::string& path) {
  char* real = path.empty() || path[0] == '/' ? nullptr : ::realpath(path.c_str(), nullptr);
  std::string full = real != nullptr ? real : path;
  std::free(real);
  return full;
}

std::vector<NativeFrame> frames_of(const Stack& stack) {
  std::vector<NativeFrame> frames;
  for (std::size_t i = 0; i < stack.depth; ++i) {
    // A return address may be on the line after the call.
    const std::uintptr_t address = stack.addresses[i] - 1;
    Dl_info info{};
    link_map* map = nullptr;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (::dladdr1(reinterpret_cast<void*>(address), &info, reinterpret_cast<void**>(&map),
                  RTLD_DL_LINKMAP) == 0) {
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

}  // namespace

std::uint32_t current_site(std::uint32_t function) {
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
      site.frames = frames_of(native_stack());
      return site;
    });
  }
  const Stack stack = native_stack();
  const std::string key(reinterpret_cast<const char*>(stack.addresses.data()),
                        stack.depth * sizeof(std::uintptr_t));
  return recorder().site_number(key, [&] {
    site.frames = frames_of(stack);
    return site;
  });
}

}  // namespace jx::inject
