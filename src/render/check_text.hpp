#pragma once

#include "render/page.hpp"
#include "report/check_report.hpp"

namespace jx {

void write_check(Page& page, const CheckReport& report);

}  // namespace jx
