#pragma once

#include <string>
#include <string_view>

namespace jx {

/// Any bytes, as the text of an element or a quoted attribute in XML, HTML or SVG.
std::string xml_text(std::string_view text);

}  // namespace jx
