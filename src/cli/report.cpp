#include "cli/commands.hpp"
#include "cli/output.hpp"

namespace jx {
namespace {

Exit report(const Arguments& arguments) {
  const auto json_path = output_path(arguments, "--json", {"FILE"});
  const std::string path = arguments.text("FILE").value();
  naming(path == "-" ? "standard input" : "'" + path + "'",
         [&] { publish(read_report(path), json_path); });
  return Exit::Ok;
}

}  // namespace

Command report_command() {
  return {
      "report",
      "Print a saved report, or analyse a recording again, on any machine",
      "  jetson-xfer report orin.json",
      {{"FILE", "", "Saved with --json or --record; - reads standard input", true}, json_option()},
      report};
}

}  // namespace jx
