#pragma once

#include <optional>
#include <string>

namespace jx {

/// "36.4.3" from the text of /etc/nv_tegra_release.
std::optional<std::string> parse_l4t(const std::string& release_file);

/// "6.2" for "36.4.3". An L4T release that is not listed gives the series alone, as "6.x".
std::optional<std::string> jetpack_of(const std::string& l4t);

}  // namespace jx
