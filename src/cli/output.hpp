#pragma once

#include "cli/command.hpp"
#include "output/render/formats.hpp"

namespace jx {

/// The --json option that every command has.
Option json_option();

/// The file that `flag` names, if any, once it is known to be writable and none of `others`: the
/// options whose files it must not replace. Throws InputError.
std::optional<std::string> output_path(const Arguments& arguments, const std::string& flag,
                                       const std::vector<std::string>& others = {});

/// The --output option of the commands that have --format.
Option output_option();

/// Where --format, --output and --json send a result.
struct Destination {
  Format format = Format::Text;
  std::string path = "-";
  std::optional<std::string> json_path = {};
};

/// `inputs` are the options whose files must not be replaced. Throws InputError.
Destination read_destination(const Arguments& arguments, std::vector<std::string> inputs);

/// Writes the reports in their format, and `json` if it was asked for.
void deliver(const std::vector<Shown>& reports, const std::string& json,
             const Destination& destination);

/// Prints the report's text and saves it to `json_path`. With "-", only the JSON is printed.
void publish(const Json& report, const std::optional<std::string>& json_path);

}  // namespace jx
