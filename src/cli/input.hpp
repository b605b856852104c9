#pragma once

#include "core/analysis/trace_analysis.hpp"
#include "output/render/formats.hpp"

namespace jx {

/// "'orin.json'", or "standard input" for "-".
std::string input_name(const std::string& path);

/// Throws InputError if more than one is "-".
void require_one_standard_input(const std::vector<std::string>& paths);

/// A saved report, or the report on a saved recording; "-" is standard input. Throws
/// InputError, without the path.
Json read_report(const std::string& path);

/// The same, but an interrupt gives the report on what had been read, and is no Error.
Json read_report_until_interrupt(const std::string& path, const AnalysisOptions& options);

/// For each path, the shortest name that tells it from the others.
std::vector<std::string> labels_of(const std::vector<std::string>& paths);

}  // namespace jx
