#include "commands/bench/tensorrt_python.hpp"

#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/os/program.hpp"
#include "base/os/worker.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

constexpr const char* kSystemPython = "/usr/bin/python3";
constexpr double kLongestImportUs = 120e6;

std::vector<std::string> adapter_command(const std::string& interpreter,
                                         std::vector<std::string> words) {
  static const char* const adapter =
#include "tensorrt_adapter.inc"
      ;
  // With -c, modules are sought in the working folder first, where a json.py would break ours.
  const std::string script = "import sys; sys.path[:] = filter(None, sys.path)\n";
  words.insert(words.begin(), {interpreter, "-c", script + adapter});
  return words;
}

std::vector<std::string> interpreters(const std::optional<std::string>& named) {
  std::vector<std::string> paths;
  if (named) paths.push_back(naming("--python", [&] { return find_program(*named); }));
  for (const char* name : {"python3", kSystemPython}) {
    try {
      // Links are not followed: a virtual environment's leads to a Python with other packages.
      const std::string path = find_program(name);
      if (std::find(paths.begin(), paths.end(), path) == paths.end()) paths.push_back(path);
    } catch (const InputError&) {
      continue;
    }
  }
  return paths;
}

struct Import {
  std::optional<TensorRtPython> found;
  std::string error = {};
  bool is_missing = false;
};

Import try_import(const std::string& interpreter, bool for_rtx) {
  // pip's package of the plain name only passes on what the one of the longer name holds.
  std::vector<std::string> words = {"find"};
  for (const bool rtx : {for_rtx, !for_rtx}) {
    const std::string module = rtx ? "tensorrt_rtx" : "tensorrt";
    words.insert(words.end(), {module, module + "_bindings"});
  }
  try {
    const Json answer = Json::parse(run_worker(adapter_command(interpreter, words), "",
                                               kLongestImportUs, [](const std::string&) {}));
    const auto text = [&](const char* key) { return answer.member(key).as<std::string>(); };
    if (answer.has("module")) return {TensorRtPython{interpreter, text("module"), text("version")}};
    return {std::nullopt, text("error"), answer.member("missing").as<bool>()};
  } catch (const Error& error) {
    if (error.exit() == Exit::NoVerdict) throw;
    return {std::nullopt, error.what()};
  }
}

}  // namespace

std::vector<std::string> TensorRtPython::worker_command(const std::string& library,
                                                        const std::string& job) const {
  return adapter_command(interpreter, {"serve", module, library, job});
}

TensorRtPython find_tensorrt(const std::optional<std::string>& named, bool for_rtx) {
  std::optional<TensorRtPython> other_kind;
  std::vector<std::string> errors;
  bool is_broken = false;
  for (const std::string& interpreter : interpreters(named)) {
    const Import result = try_import(interpreter, for_rtx);
    if (result.found && result.found->is_for_rtx() == for_rtx) return *result.found;
    if (!other_kind) other_kind = result.found;
    is_broken = is_broken || !result.is_missing;
    errors.push_back(strf("{} says \"{}\"", interpreter, join(split(result.error, '\n'), " ")));
  }
  if (other_kind) return *other_kind;
  throw NoTensorRt(
      strf("no Python can import TensorRT: {}. On a Jetson, 'sudo apt install python3-libnvinfer' "
           "gives it to {}. Elsewhere, 'pip install tensorrt'. Name another Python with --python",
           errors.empty() ? "there is no python3" : join(errors, "; "), kSystemPython),
      is_broken);
}

}  // namespace jx
