#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace jx {

/// What can be allocated without swapping, within a container's limit. `root` stands for "/".
std::optional<std::uint64_t> available_host_bytes(const std::string& root = "");

/// Throws InputError if `bytes` is more than `available`, before anything is allocated.
void require_memory(std::uint64_t bytes, std::optional<std::uint64_t> available, const char* kind);

}  // namespace jx
