#pragma once

#include <string>

#include "base/json.hpp"

namespace jx {

/// The text of any kind of report. A live run prints through this too, so it cannot disagree with
/// its saved file. Throws InputError.
std::string render_text(const Json& document, bool colour);

}  // namespace jx
