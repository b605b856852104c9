#pragma once

#include "commands/trace/recording_file.hpp"

namespace jx {

/// Analyses the recording, and says what is wrong with it ahead of what it shows.
TraceReport report_on(const Recording& recording);

Exit exit_for(const TraceReport& report);

// Findings about the run itself, which `check` gives too.
Finding program_failed(int exit_status, std::optional<int> signal);
Finding unknown_python(const std::string& version);

}  // namespace jx
