#pragma once

#include "trace/recording_file.hpp"

namespace jx {

/// Analyses the recording, and says what is wrong with it ahead of what it shows.
TraceReport report_on(const Recording& recording);

Exit exit_for(const TraceReport& report);

}  // namespace jx
