// Linked into programs that are tested under qemu-user, which cannot start another program of the
// emulated CPU unless root has registered it with the kernel. This starts those through the
// emulator that JX_EMULATOR names.
#include <dlfcn.h>
#include <elf.h>
#include <fcntl.h>
#include <unistd.h>

#include <cstdlib>
#include <string>
#include <vector>

namespace {

bool is_emulated(const char* path) {
  Elf64_Ehdr header{};
  const int file = open(path, O_RDONLY | O_CLOEXEC);
  const bool whole = read(file, &header, sizeof header) == sizeof header;
  close(file);
  return whole && header.e_machine == EM_AARCH64 && std::getenv("JX_EMULATOR") != nullptr;
}

int start(const char* function, const char* path, char* const* arguments) {
  auto* real =
      reinterpret_cast<int (*)(const char*, const char* const*)>(dlsym(RTLD_NEXT, function));
  if (!is_emulated(path)) return real(path, arguments);
  std::vector<const char*> words = {std::getenv("JX_EMULATOR")};
  std::string preload = "LD_PRELOAD=";  // which is for the program, and not for the emulator
  if (const char* libraries = std::getenv("LD_PRELOAD")) {
    words.insert(words.end(), {"-E", (preload += libraries).c_str()});
    unsetenv("LD_PRELOAD");
  }
  words.push_back(path);
  while (*arguments != nullptr) words.push_back(*++arguments);
  return real(words.front(), words.data());
}

}  // namespace

extern "C" int execv(const char* path, char* const* arguments) noexcept {
  return start("execv", path, arguments);
}

extern "C" int execvp(const char* path, char* const* arguments) noexcept {
  return start("execvp", path, arguments);
}
