#pragma once

#include "core/model/recording.hpp"
#include "output/report/check_report.hpp"

namespace jx {

/// The sighting as a row, with its message and its advice in the program's own terms, and no id.
CheckRow word_sighting(const HazardSighting& sighting, const RecordedProcess& process);

}  // namespace jx
