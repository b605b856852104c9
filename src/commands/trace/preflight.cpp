#include "commands/trace/preflight.hpp"

#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/os/program.hpp"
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
      strf("{} is not beside jetson-xfer or in its library folder. It is built where there is a "
           "CUDA toolkit: on a Jetson, 'sudo apt install nvidia-jetpack' and build again",
           name));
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
           "FOLDER:/opt/jetson-xfer' and on a Jetson '--runtime nvidia', and make "
           "the container's command '/opt/jetson-xfer/bin/jetson-xfer trace -- PROGRAM'",
           name));
}

void throw_sanitized(const std::string& program) {
  throw InputError(
      strf("'{}' runs with AddressSanitizer, which cannot share a process with check's page guard. "
           "Check a build without -fsanitize=address",
           program));
}

std::string find_injected_library() {
  return find_own_library("libjetson-xfer-inject.so");
}

std::string find_model_library() {
  return find_own_library("libjetson-xfer-model.so");
}

std::string find_shim() {
  return find_own_library("libjetson-xfer-shim.so");
}

}  // namespace jx
