#pragma once

#include <optional>
#include <string>

namespace jx {

/// The GPU's folder under /sys/class/devfreq, with a last slash. `root` stands for "/".
std::optional<std::string> gpu_devfreq_node(const std::string& root);

/// Whether the GPU and every online CPU have their lowest frequency at their highest, which is how
/// jetson_clocks leaves them; it keeps no status file. `root` stands for "/".
std::optional<bool> read_clocks_locked(const std::string& root);

}  // namespace jx
