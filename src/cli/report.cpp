#include "cli/commands.hpp"
#include "cli/output.hpp"
#include "report/envelope.hpp"

namespace jx {
namespace {

Exit report(const Arguments& arguments) {
  const auto json_path = output_path(arguments, "--json");
  const std::string path = arguments.text("FILE").value();
  naming(path == "-" ? "standard input" : "'" + path + "'",
         [&] { publish(read_json(path), json_path); });
  return Exit::Ok;
}

}  // namespace

Command report_command() {
  return {"report",
          "Print a saved report again, on any machine",
          "  jetson-xfer report orin.json",
          {{"FILE", "", "A report saved with --json; - reads standard input", true}, json_option()},
          report};
}

}  // namespace jx
