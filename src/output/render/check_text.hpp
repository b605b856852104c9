#pragma once

#include "output/render/page.hpp"
#include "output/report/check_report.hpp"

namespace jx {

void write_check(Page& page, const CheckReport& report);

}  // namespace jx
