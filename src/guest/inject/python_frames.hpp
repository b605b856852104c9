#pragma once

#include <optional>
#include <string>

namespace jx::inject {

struct PythonLine {
  std::string file;
  int line = 0;
  std::string function;
};

/// Reads the calling thread's Python stack without the GIL, which a CUDA callback cannot safely
/// take. Only this thread changes those frames, and it is here. The interpreter's structures are
/// read by their offsets, for CPython 3.6 to 3.13 on 64-bit machines.
class PythonFrames {
 public:
  /// Looks for an interpreter in this process. `version` stands in for its own, if not null.
  explicit PythonFrames(const char* version = nullptr);

  /// The version of an interpreter that is there and that we cannot read; otherwise empty.
  const std::string& unknown_version() const { return unknown_version_; }

  /// The innermost frame outside installed packages, or else the innermost. Nothing if this thread
  /// is not running Python.
  std::optional<PythonLine> users_line() const;

 private:
  const char* top_frame() const;
  std::string text_at(const char* code, std::size_t offset) const;
  int line_of(const char* frame, const char* code) const;

  int minor_ = 0;  ///< 0 if there is nothing to read.
  std::string unknown_version_;
  int (*is_initialised_)() = nullptr;
  const char* (*thread_state_)() = nullptr;
  void* line_function_ = nullptr;
};

/// Whether a Python file is part of an installed package, the standard library, or generated code.
bool is_installed_python(const std::string& file);

}  // namespace jx::inject
