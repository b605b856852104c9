#include "commands/trace/cupti_access.hpp"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdlib>

#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/os/program.hpp"
#include "base/text.hpp"
#include "core/model/injection.hpp"
#include "trace_paths.hpp"

namespace jx {
namespace {

[[noreturn]] void refuse_cupti(const std::string& cause, const std::string& remedy) {
  throw Error(Exit::CannotRun, strf("{}. --inject proxy needs no CUPTI. {}", cause, remedy));
}

/// From CUDA 13, which came with L4T 38, access to the profiling nodes can stand in for root.
bool has_debug_group(const Board& board) {
  return std::atoi(board.l4t.value_or("0").c_str()) >= 38;
}

bool may_open_profiling_nodes(const std::string& root) {
  const std::string folder = root + "/dev/nvgpu/igpu0/";
  int nodes = 0;
  for (const std::string& name : list_directory(folder)) {
    if (!starts_with(name, "prof")) continue;
    if (::access((folder + name).c_str(), R_OK | W_OK) != 0) return false;
    ++nodes;
  }
  return nodes > 0;
}

/// The same command under sudo, with the variables that sudo drops and that Python and the loader
/// need.
std::string under_sudo(const std::vector<std::string>& own_words) {
  std::string command = "sudo -E env";
  for (const char* name : {"PATH", "HOME", "VIRTUAL_ENV", "PYTHONPATH", "PYTHONHOME",
                           "PYTHONUSERBASE", "LD_LIBRARY_PATH", "LD_PRELOAD"}) {
    if (std::getenv(name) != nullptr) command += strf(" {0}=\"${0}\"", name);
  }
  command += " " + shell_word(own_path());
  for (const std::string& word : own_words) command += " " + shell_word(word);
  return command;
}

[[noreturn]] void refuse_unprivileged(const CuptiUser& user) {
  if (user.is_root) {
    refuse_cupti("CUPTI refuses even root here, as it does in a container",
                 user.board.is_jetson
                     ? "For CUPTI, start the container with '--runtime nvidia --privileged'"
                     : "For CUPTI, start the container with '--cap-add SYS_ADMIN'");
  }
  const char* group =
      user.board.is_jetson && has_debug_group(user.board)
          ? "On JetPack 7 the debug group can take root's place, if the driver lets users profile: "
            "run 'sudo usermod -aG debug $USER', and log in again. "
          : "";
  refuse_cupti(user.board.is_jetson ? "CUPTI needs root on a Jetson" : "CUPTI needs root here",
               group + (user.own_words.empty() ? "For CUPTI, run trace with --inject driver, which "
                                                 "prints the sudo command that keeps your Python"
                                               : "As root, this keeps your Python and your "
                                                 "libraries, and leaves the output files yours: " +
                                                     under_sudo(user.own_words)));
}

}  // namespace

bool has_other_profiler() {
  const char* other = std::getenv("CUDA_INJECTION64_PATH");
  return other != nullptr && *other != '\0';
}

void require_cupti(const CuptiUser& user) {
  if (has_other_profiler()) {
    refuse_cupti(strf("another profiler is set to hold CUPTI, which takes one at a time "
                      "(CUDA_INJECTION64_PATH is '{}')",
                      std::getenv("CUDA_INJECTION64_PATH")),
                 "For CUPTI, run without nsys, ncu or compute-sanitizer, or unset that variable");
  }
  const bool may_profile =
      user.is_root || (has_debug_group(user.board) && may_open_profiling_nodes(user.root));
  if (user.board.is_jetson && !may_profile) refuse_unprivileged(user);
  if (JX_HAS_CUDA != 0 && JX_HAS_CUPTI == 0) {
    refuse_cupti("this jetson-xfer was built without CUPTI's headers",
                 "For CUPTI, install them, on a Jetson with 'sudo apt install nvidia-jetpack', and "
                 "build again");
  }
}

std::string find_cupti() {
  if (const char* named = std::getenv(injection::kCuptiVariable)) return named;
  for (const std::string toolkit : {JX_TOOLKIT_FOLDER, "/usr/local/cuda"}) {
    for (const char* part : {"/lib64/", "/extras/CUPTI/lib64/", "/lib/"}) {
      const std::string folder = toolkit + part;
      for (const std::string& name : list_directory(folder)) {
        if (starts_with(name, "libcupti.so")) return folder + name;
      }
    }
  }
  return "libcupti.so";
}

bool try_cupti() {
  constexpr int kConcurrentKernels = 10;  // CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL
  using Callback = void (*)();
  void* library = ::dlopen(find_cupti().c_str(), RTLD_LAZY);
  if (library == nullptr) return false;
  const auto subscribe =
      reinterpret_cast<int (*)(void**, Callback, void*)>(::dlsym(library, "cuptiSubscribe"));
  const auto enable = reinterpret_cast<int (*)(int)>(::dlsym(library, "cuptiActivityEnable"));
  const Callback ignore = [] {};
  void* handle = nullptr;
  return subscribe != nullptr && enable != nullptr && subscribe(&handle, ignore, nullptr) == 0 &&
         enable(kConcurrentKernels) == 0;
}

void throw_no_cupti(const std::string& why) {
  refuse_cupti(strf("CUPTI cannot be loaded ({})", why),
               strf("For CUPTI, install the toolkit's cuda-cupti package, which on a Jetson comes "
                    "with nvidia-jetpack, or name libcupti.so in {}",
                    injection::kCuptiVariable));
}

void throw_cupti_refusal(const std::string& answer, const CuptiUser& user) {
  constexpr int kNoPrivileges = 35;
  constexpr int kAlreadySubscribed = 39;
  const int code = std::atoi(answer.c_str());
  if (code == kNoPrivileges) refuse_unprivileged(user);
  if (code == kAlreadySubscribed) {
    refuse_cupti("another profiler holds CUPTI, which takes one at a time",
                 "For CUPTI, turn off torch.profiler and the like in the program, and run without "
                 "nsys, ncu or cuda-gdb");
  }
  refuse_cupti(strf("CUPTI refused to trace ({})", answer),
               strf("This CUPTI may not match the driver; name the right libcupti.so in {}",
                    injection::kCuptiVariable));
}

}  // namespace jx
