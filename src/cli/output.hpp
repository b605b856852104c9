#pragma once

#include "base/json.hpp"
#include "cli/command.hpp"

namespace jx {

/// The --json option that every command has.
Option json_option();

/// The file that `flag` names, if any, once it is known to be writable and none of `others`: the
/// options whose files it must not replace. Throws InputError.
std::optional<std::string> output_path(const Arguments& arguments, const std::string& flag,
                                       const std::vector<std::string>& others = {});

/// A saved report, or the report on a saved recording; "-" is standard input. Throws InputError,
/// without the path.
Json read_report(const std::string& path);

/// Prints the report's text and saves it to `json_path`. With "-", only the JSON is printed.
void publish(const Json& report, const std::optional<std::string>& json_path);

}  // namespace jx
