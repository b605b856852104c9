#pragma once

#include "output/render/page.hpp"
#include "output/report/scenario_report.hpp"

namespace jx {

void write_scenarios(Page& page, const ScenarioReport& report);

}  // namespace jx
