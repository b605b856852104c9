#pragma once

#include <string>

#include "output/render/page.hpp"
#include "output/report/any_report.hpp"

namespace jx {

void write_report(Page& page, const AnyReport& report);

/// The text of any kind of report. A live run prints through this too, so it cannot disagree with
/// its saved file. Throws InputError.
std::string render_text(const Json& document, bool colour);

}  // namespace jx
