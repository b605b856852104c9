#include "commands/trace/python_line.hpp"

#include <fstream>

#include "base/os/files.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

bool has_part(const std::string& file, std::initializer_list<const char*> parts) {
  return std::any_of(parts.begin(), parts.end(),
                     [&](const char* part) { return file.find(part) != std::string::npos; });
}

/// These are libraries even in a source tree.
bool is_well_known(const std::string& package) {
  static const std::set<std::string> names = {"cupy",
                                              "cupyx",
                                              "cv2",
                                              "jax",
                                              "jetson_utils",
                                              "numba",
                                              "numpy",
                                              "onnxruntime",
                                              "pycuda",
                                              "rclpy",
                                              "rospy",
                                              "tensorrt",
                                              "jetson_inference",
                                              "torch",
                                              "torchvision",
                                              "triton"};
  return names.count(package) != 0;
}

/// These call a program's `main` or its callbacks, and so are entered before its own package.
bool runs_others_code(const std::string& package) {
  static const std::set<std::string> names = {
      "absl",  "anyio",    "click",   "fastapi",         "fire", "flask",         "gi",
      "grpc",  "gunicorn", "hydra",   "message_filters", "paho", "pkg_resources", "starlette",
      "typer", "uvicorn",  "werkzeug"};
  return names.count(package) != 0 || is_well_known(package);
}

/// The standard library, or code that a library generated.
bool is_nobodys(const std::string& file) {
  if (file == "__init__") return true;  // 3.13 puts this frame under a specialised constructor.
  if (file.empty() || file[0] == '<') return file != "<string>" && file != "<stdin>";
  return has_part(file, {"/lib/python3", "/lib64/python3", "/torchinductor_"});
}

/// Where a compiled graph is running, the frames inside the call of the compiled function are
/// generated or rewritten, and their lines mean nothing. Returns how many frames those are.
std::size_t frames_of_compiled_code(const std::vector<PythonFrame>& frames) {
  std::size_t count = 0;
  bool runs_graph = false;
  for (std::size_t i = 0; i < frames.size(); ++i) {
    const std::string& file = frames[i].file;
    if (has_part(file, {"/torch/_inductor/", "/_aot_autograd/", "<eval_with_key>"}))
      runs_graph = true;
    if (runs_graph && ends_with(file, "/torch/_dynamo/eval_frame.py")) count = i + 1;
  }
  return count;
}

}  // namespace

PythonLines::Choice PythonLines::choose(const std::vector<PythonFrame>& frames) {
  const auto compiled_end =
      frames.begin() + static_cast<std::ptrdiff_t>(frames_of_compiled_code(frames));
  Choice choice;
  const auto generated = std::find_if(frames.begin(), compiled_end, [&](const PythonFrame& frame) {
    return frame.function == "call" && package_of(frame.file).empty();
  });
  if (generated != compiled_end) choice.generated = &*generated;
  const auto end = std::max(compiled_end, frames.end() - (is_launcher(frames) ? 1 : 0));
  const auto take_those = [&](auto holds) {
    for (auto frame = compiled_end; frame != end; ++frame) {
      if (holds(*frame)) choice.own.push_back(&*frame);
    }
  };
  take_those([&](const PythonFrame& frame) {
    const std::string& package = package_of(frame.file);
    return package.empty() ? !is_nobodys(frame.file) : own_code_.count(package) != 0;
  });
  if (choice.own.empty()) {
    const std::string own = entry_package(frames);
    take_those(
        [&](const PythonFrame& frame) { return !own.empty() && package_of(frame.file) == own; });
  }
  choice.line = !choice.own.empty()   ? choice.own.front()
                : is_launcher(frames) ? &frames.back()
                                      : &frames.front();
  return choice;
}

/// pip's console scripts, and setuptools' for a ROS 2 node, end in one such line. Older
/// setuptools put the argument of `sys.exit` on a line of its own.
bool PythonLines::is_launcher(const std::vector<PythonFrame>& frames) {
  const PythonFrame& outermost = frames.back();
  const std::string text = text_of_(outermost.file, outermost.line);
  return frames.size() > 1 && outermost.function == "<module>" &&
         ((starts_with(text, "sys.exit(") && ends_with(text, "())")) ||
          starts_with(text, "load_entry_point("));
}

/// With none of the user's files on the stack, the program is the package that was entered first.
/// A worker thread's stack may not show that, so the main thread's answer goes first.
std::string PythonLines::entry_package(const std::vector<PythonFrame>& frames) {
  const bool is_worker = ends_with(frames.back().file, "/threading.py");
  std::string first;
  for (auto frame = frames.rbegin(); frame != frames.rend(); ++frame) {
    const std::string& package = package_of(frame->file);
    if (is_worker && entered_.count(package) != 0) return package;
    if (first.empty() && !runs_others_code(package)) first = package;
  }
  if (!is_worker && !first.empty()) entered_.insert(first);
  return first;
}

const std::string& PythonLines::package_of(const std::string& file) {
  const auto found = packages_.try_emplace(file);
  std::string& package = found.first->second;
  if (!found.second || !starts_with(file, "/")) return package;
  const std::vector<std::string> parts = split(file, '/');
  std::string folder;
  for (std::size_t i = 1; i < parts.size(); folder += "/" + parts[i++]) {
    const bool is_site = ends_with(folder, "/site-packages") ||
                         ends_with(folder, "/dist-packages") || ends_with(folder, ".egg");
    const bool is_known = package.empty() && is_well_known(parts[i]) &&
                          is_regular_file(folder + "/" + parts[i] + "/__init__.py") &&
                          !is_regular_file(folder + "/__init__.py");
    if (is_site || is_known || installed_in(folder).count(parts[i]) != 0)
      package = split(parts[i], '.').front();
  }
  return package;
}

/// `pip install --target` leaves a list of what it put in a folder, which may have the user's own
/// files too.
const std::set<std::string>& PythonLines::installed_in(const std::string& folder) {
  const auto found = installed_.try_emplace(folder);
  for (const std::string& name :
       found.second ? list_directory(folder) : std::vector<std::string>()) {
    if (!ends_with(name, ".dist-info")) continue;
    std::ifstream list(join({folder, name, "RECORD"}, "/"));
    for (std::string line; std::getline(list, line);) {
      const std::string top = line.substr(0, line.find_first_of("/,"));
      if (top != "bin") found.first->second.insert(top);
    }
  }
  return found.first->second;
}

}  // namespace jx
