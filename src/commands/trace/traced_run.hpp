#pragma once

#include "commands/trace/cupti_access.hpp"
#include "commands/trace/records_folder.hpp"

namespace jx {

struct TraceRequest {
  TraceConfig config;
  std::vector<std::string> command;  ///< As it was typed, unlike the configuration's.
  CuptiUser user;
  std::map<std::string, std::string> environment;  ///< What the program gets on top of ours.
  std::string library;
  std::string no_driver;  ///< Why we could not use the GPU ourselves, if we could not.
  bool stdout_to_stderr = false;

  struct Check {
    std::string shim;
    std::string letters;  ///< For injection::kCheckVariable.
  };
  std::optional<Check> check;  ///< If set, the library checks and does not trace.
};

/// The variables that put the library in a program.
std::map<std::string, std::string> environment_for(const TraceRequest& request,
                                                   const RecordsFolder& folder);

/// Why none of the program's calls were recorded, in whole sentences.
std::string explain_silence(const TraceRequest& request, const RecordsFolder& folder,
                            const RecordedRun& run);

/// Runs the program once with the library in it, and adds what its processes write to the recording
/// as it comes. Returns the run's end, which is the caller's to add. Throws an Error with the
/// remedy if CUPTI cannot be had.
RecordedRun trace_once(const TraceRequest& request, LiveRecording& recording);

}  // namespace jx
