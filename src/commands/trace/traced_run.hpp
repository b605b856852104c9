#pragma once

#include "core/model/recording.hpp"
#include "output/report/trace_report.hpp"

namespace jx {

struct TraceRequest {
  TraceConfig config;
  std::vector<std::string> command;    ///< The real one.
  std::vector<std::string> own_words;  ///< This program's arguments.
  std::string library;
  bool stdout_to_stderr = false;

  struct Check {
    std::string shim;
    std::string letters;  ///< For injection::kCheckVariable.
  };
  std::optional<Check> check;  ///< If set, the library checks and does not trace.
};

/// Runs the program once with the library in it, and gathers what each of its processes wrote. If
/// there is nothing, `why_empty` says why. Throws an Error with the remedy if CUPTI cannot be had.
RunRecording trace_once(const TraceRequest& request, std::string& why_empty);

}  // namespace jx
