#include "commands/trace/preflight.hpp"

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

std::string find_own_library(const std::string& name) {
  const std::string own = own_path();
  const std::string folder = own.substr(0, own.rfind('/') + 1);
  for (const char* place : {"", JX_INJECT_FOLDER_FROM_BIN "/"}) {
    std::string path = strf("{}{}{}", folder, place, name);
    if (is_regular_file(path)) return path;
  }
  throw Error(
      Exit::CannotRun,
      strf("{} is not beside jetson-xfer or in its library folder. It is built where the CUDA "
           "toolkit has CUPTI's headers: on a Jetson, 'sudo apt install nvidia-jetpack' and "
           "build again",
           name));
}

/// From CUDA 13, which came with L4T 38, access to the profiling nodes can stand in for root.
bool may_profile(const Board& board, const std::string& root) {
  if (std::atoi(board.l4t.value_or("0").c_str()) < 38) return false;
  const std::string folder = root + "/dev/nvgpu/igpu0/";
  int nodes = 0;
  for (const std::string& name : list_directory(folder)) {
    if (!starts_with(name, "prof")) continue;
    if (::access((folder + name).c_str(), R_OK | W_OK) != 0) return false;
    ++nodes;
  }
  return nodes > 0;
}

}  // namespace

void refuse_container(const std::vector<std::string>& command) {
  const std::string& program = command[command.size() > 1 && command[0] == "sudo" ? 1 : 0];
  const std::string name = file_name(program);
  if (name != "docker" && name != "docker-compose" && name != "podman" && name != "nerdctl") return;
  throw Error(
      Exit::NoVerdict,
      strf("nothing can be recorded through {}, because a container's processes are not its "
           "children. Trace inside it: install jetson-xfer to a folder, add '-v "
           "FOLDER:/opt/jetson-xfer' and on a Jetson '--runtime nvidia --privileged', and make "
           "the container's command '/opt/jetson-xfer/bin/jetson-xfer trace -- PROGRAM'",
           name));
}

void require_permission(const Board& board, bool is_root, const std::vector<std::string>& own_words,
                        const std::string& root) {
  if (!board.is_jetson || is_root || may_profile(board, root)) return;
  throw Error(Exit::CannotRun,
              "tracing needs root on a Jetson. This keeps your Python and your libraries, and "
              "leaves the output files yours: " +
                  under_sudo(own_words));
}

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

void refuse_other_profiler() {
  const char* other = std::getenv("CUDA_INJECTION64_PATH");
  if (other == nullptr || *other == '\0') return;
  throw Error(
      Exit::CannotRun,
      strf("another profiler is set to hold CUPTI, which takes one at a time "
           "(CUDA_INJECTION64_PATH is '{}'). Run without nsys, ncu or compute-sanitizer, or "
           "unset that variable",
           other));
}

std::string find_injected_library() {
  return find_own_library("libjetson-xfer-inject.so");
}

std::string find_shim() {
  return find_own_library("libjetson-xfer-shim.so");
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

}  // namespace jx
