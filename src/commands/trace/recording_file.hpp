#pragma once

#include <string_view>

#include "core/model/recording.hpp"
#include "output/report/trace_report.hpp"

namespace jx {

constexpr std::size_t kMaxRecordingBytes = std::size_t{2} << 30U;

/// Everything that `trace` saw, with its source lines resolved, so that any machine can analyse it.
struct Recording {
  TraceReport setup;  ///< The tool, the machine and the configuration, and no results.
  std::vector<RunRecording> runs;
  bool whole = true;
};

bool is_recording(std::string_view file);

std::string encode_recording(const Recording& recording);

/// A truncated file is read as far as it is whole. Throws InputError for a damaged or newer one.
Recording decode_recording(std::string_view file);

/// Likewise, for the file that the injected library wrote in one process.
ProcessRecording decode_process(std::string_view records);

}  // namespace jx
