#pragma once

#include "commands/trace/recording_reader.hpp"

namespace jx {

/// Ends the analysis of a trace, and says what is wrong with the recording ahead of what it shows.
TraceReport report_on_trace(RecordingReader& recording);

Exit exit_for(const TraceReport& report);

// `check` gives these findings too.
void add_program_failure(const RecordingReader& recording, std::vector<Finding>& findings);
void add_bypass(const RecordingReader& recording, std::vector<Finding>& findings);
/// Returns whether the recording, or a process's part of it, is known to end early.
bool add_missing_ends(const RecordingReader& recording, std::vector<Finding>& findings);
void add_notes_on_program(const RecordingReader& recording, std::vector<Finding>& findings);

}  // namespace jx
