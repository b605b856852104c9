#pragma once

#include <string>
#include <vector>

namespace jx {

/// Home folders become "~".
std::string without_home(std::string text);

/// A source line or a message for a report that may be posted: home folders become "~", and this
/// machine's name and all that base/redaction.hpp finds are masked. It is cut to 1,000 bytes.
std::string without_names(const std::string& text);

std::vector<std::string> anonymous_command(const std::vector<std::string>& command);

}  // namespace jx
