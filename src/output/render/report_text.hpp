#pragma once

#include "output/render/page.hpp"
#include "output/report/any_report.hpp"

namespace jx {

/// A live run prints through this too, so it cannot disagree with its saved file.
void write_report(Page& page, const AnyReport& report);

}  // namespace jx
