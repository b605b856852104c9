#include "cli/injection.hpp"

#include <unistd.h>

#include "base/format.hpp"
#include "base/os/program.hpp"
#include "cli/commands.hpp"
#include "commands/trace/preflight.hpp"
#include "commands/trace/privacy.hpp"

namespace jx {

Option inject_option() {
  return {"--inject", "WAY", "auto, driver (CUDA_INJECTION64_PATH) or preload (LD_PRELOAD)"};
}

TraceRequest read_program_request(const Arguments& arguments, const std::string& command) {
  TraceRequest request;
  TraceConfig& config = request.config;
  arguments.read("--seconds", config.record_us, seconds_in(10e3, kLongestTraceUs));
  arguments.read("--inject", config.injection, parse_enum<Injection>);
  request.command = arguments.program;
  if (request.command.empty()) {
    throw InputError(
        strf("name the program after --, as in: jetson-xfer {} -- python3 segment.py", command));
  }
  config.command = anonymous_command(request.command);
  request.own_words = arguments.words;
  request.stdout_to_stderr = arguments.text("--json") == "-";
  return request;
}

Machine prepare_injection(TraceRequest& request) {
  refuse_container(request.command);
  find_program(request.command.front());
  refuse_other_profiler();
  const Board board = read_this_board();
  require_permission(board, ::geteuid() == 0, request.own_words);
  Machine machine = describe_machine(describe_gpu_in_worker(0), board);
  request.library = find_injected_library();
  return machine;
}

}  // namespace jx
