#include <new>

#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/os/terminal.hpp"
#include "cli/commands.hpp"
#include "cli/machine_option.hpp"
#include "cli/manual.hpp"
#include "cli/parser.hpp"
#include "core/changes/change_catalogue.hpp"
#include "output/report/envelope.hpp"

namespace jx {
namespace {

Command program() {
  return {"jetson-xfer",
          "Finds why a CUDA program's frames are slow or come back corrupt, and what to change.",
          "  jetson-xfer trace -- python3 segment.py\n"
          "  jetson-xfer bench --json orin.json\n"
          "  jetson-xfer report orin.json",
          {},
          nullptr,
          {with_root_option(trace_command()), with_root_option(check_command()),
           with_root_option(bench_command()), with_root_option(sweep_command()),
           with_root_option(scenario_command()), compare_command(), report_command(),
           with_root_option(doctor_command())}};
}

}  // namespace

Exit run_program(const std::vector<std::string>& words) {
  try {
    if (words.size() == 2 && words[0] == "--worker") return run_as_worker(words[1]);
    if (words.size() == 3 && words[0] == "--write-manual") {
      write_output(words[1], man_page(program(), this_tool().version));
      write_output(words[2], bash_completion(program()));
      return Exit::Ok;
    }
    if (words.size() == 2 && words[0] == "--write-findings") {
      write_output(words[1], findings_page() + changes_section());
      return Exit::Ok;
    }
    return parse_and_run(program(), "jetson-xfer " + version_phrase(this_tool()), words);
  } catch (const Error& error) {
    say(error.what());
    return error.exit();
  } catch (const std::bad_alloc&) {
    say("out of memory");
  } catch (const std::exception& error) {
    say(strf("internal error: {}", error.what()));
  }
  return Exit::RunFailed;
}

}  // namespace jx
