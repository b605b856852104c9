#pragma once

#include "base/json.hpp"

namespace jx {

/// Whether this kind of report quotes a user's command and source, as a trace and a check do.
bool quotes_a_program(const Json& report);

/// Whether this report of such a kind was made with --private.
bool is_private(const Json& report);

/// A report, from any release, with the user's texts redacted. With `makes_private`, the arguments
/// and the source text go altogether. Keys that this release does not know stay as they are, and so
/// does a report that quotes no program. The result is for reading.
Json redacted_report(const Json& report, bool makes_private = false);

/// What --private keeps of a command: the program's own name.
std::vector<std::string> without_arguments(const std::vector<std::string>& command);

/// A suppression that was pasted from a report goes on with the source line. This is where.
std::size_t start_of_quoted_source(const std::string& rule);

}  // namespace jx
