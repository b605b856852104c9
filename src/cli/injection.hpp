#pragma once

#include "cli/command.hpp"
#include "commands/trace/traced_run.hpp"

namespace jx {

// What `trace`, `check` and `compare --live` share.

constexpr double kLongestTraceUs = 24 * 3600e6;

Option inject_option();
Option own_code_option();
Option frames_option();
Option record_option();
Option private_option();

/// The file that --record names, if any. `others` are as for output_path.
std::optional<std::string> recording_path(const Arguments& arguments,
                                          const std::vector<std::string>& others = {});

/// `setup` is the report so far, which has no results.
void record_setup(const Json& setup, LiveRecording& recording);

/// Reads the program, --seconds, --own-code, --private and --inject.
TraceRequest read_program_request(const Arguments& arguments, const std::string& command);

/// Reads --skip and --frame-end.
void read_loop_rules(const Arguments& arguments, TraceConfig& config);

/// Refuses what could not be followed, chooses the way in, finds the library, and describes the
/// first device. With `prefers_proxy`, --inject auto takes the proxy even where CUPTI works.
Machine prepare_injection(TraceRequest& request, bool prefers_proxy = false);

/// From here on no signal that can be caught costs the run. Clears away what killed runs have left,
/// and says where their recordings are.
void prepare_to_record();

/// Prints and saves a run's report, and returns the exit code. `unsaved` is the recording's
/// failure, if any. Throws an Error if the report could not be delivered, and the recording is then
/// kept.
Exit deliver_run(const Json& report, Exit verdict, const std::optional<std::string>& json_path,
                 const std::optional<Error>& unsaved, LiveRecording& recording);

}  // namespace jx
