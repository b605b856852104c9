#pragma once

#include "render/page.hpp"
#include "report/scenario_report.hpp"

namespace jx {

void write_scenarios(Page& page, const ScenarioReport& report);

}  // namespace jx
