#pragma once

#include "core/platform/system_files.hpp"

namespace jx {

constexpr const char* kReleaseFile = "/etc/nv_tegra_release";

/// Reads kReleaseFile, or else the version of the package nvidia-l4t-core.
std::optional<std::string> read_l4t(const SystemFiles& files);

/// "36.4.3" from the text of /etc/nv_tegra_release.
std::optional<std::string> parse_l4t(const std::string& release_file);

/// "6.2" for "36.4.3". An L4T release that is not listed gives the series alone, as "6.x".
std::optional<std::string> jetpack_of(const std::string& l4t);

}  // namespace jx
