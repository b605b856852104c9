#pragma once

#include "report/check_report.hpp"
#include "timeline/recording.hpp"

namespace jx {

/// The sighting as a row, with its message and its advice in the program's own terms, and no id.
CheckRow word_sighting(const HazardSighting& sighting, const ProcessRecording& process);

}  // namespace jx
