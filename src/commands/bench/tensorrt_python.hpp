#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace jx {

/// A Python that can import TensorRT's bindings.
struct TensorRtPython {
  std::string interpreter;
  std::string module;
  std::string version;  ///< It has no fourth part, with which it would be taken for an address.

  bool is_for_rtx() const { return module.find("rtx") != std::string::npos; }

  /// "10.3.0", or "1.4.0 for RTX".
  std::string version_phrase() const { return is_for_rtx() ? version + " for RTX" : version; }

  /// The command of a worker that loads `library` into this Python, and does `job` there.
  std::vector<std::string> worker_command(const std::string& library, const std::string& job) const;
};

/// Says what each Python that was tried made of the import, and how to get TensorRT.
class NoTensorRt : public Error {
 public:
  NoTensorRt(const std::string& message, bool broken)
      : Error(Exit::CannotRun, message), is_broken(broken) {}

  bool is_broken;  ///< Some Python has the bindings, and cannot import them.
};

/// Tries the `named` interpreter, then PATH's python3, then the system's. The other kind of
/// TensorRT than `for_rtx` says is taken only if no Python has that kind. Throws NoTensorRt.
TensorRtPython find_tensorrt(const std::optional<std::string>& named, bool for_rtx);

}  // namespace jx
