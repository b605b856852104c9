#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace jx {

/// What the start of a file tells of the TensorRT plan in it.
struct PlanFile {
  std::uint64_t offset = 0;  ///< Where the plan starts, after any header of another tool's.
  bool is_for_rtx = false;
  std::optional<std::string> built_with;  ///< "1.4.0", if the plan's header is one we can read.
};

/// Ultralytics' header holds every class's name, and is far shorter than this.
constexpr std::size_t kPlanHeadBytes = std::size_t{1} << 20U;

/// `head` is the file's first kPlanHeadBytes. `quoted_path` is for the commands that errors give.
/// Throws an InputError that says what the file is instead, and how to get an engine from it.
PlanFile read_plan_head(std::string_view head, std::uint64_t file_bytes,
                        const std::string& quoted_path);

}  // namespace jx
