#include "cli/live_request.hpp"

#include "base/format.hpp"
#include "base/os/clock.hpp"
#include "base/text.hpp"
#include "cli/injection.hpp"
#include "commands/trace/preflight.hpp"
#include "commands/trace/privacy.hpp"
#include "output/report/redacted_report.hpp"

namespace jx {
namespace {

std::vector<std::string> words_of(const Arguments& arguments, const char* which) {
  const std::string command = trim(arguments.text(which).value());
  if (command.empty()) throw InputError(strf("--live: the command for {} is empty", which));
  return split(command, ' ');
}

/// The command as a report may give it.
std::string anonymous_text(std::vector<std::string> words, bool is_private) {
  if (!is_private) return join(anonymous_command(words), " ");
  while (words.size() > 1 && words.front().find('=') != std::string::npos)
    words.erase(words.begin());
  return join(anonymous_command(without_arguments(words)), " ");
}

}  // namespace

std::vector<Option> live_options() {
  return {{"--live", "", "BASE and NEW are shell commands: run both, in turns of a few frames"},
          {"--seconds", "N", "With --live, leave it undecided after this long (default 90)"},
          {"--skip", "N", "With --live, look for the loop only N seconds after the first kernel"},
          {"--frame-end", "WHERE", "With --live, a frame ends at this FILE:LINE or NVTX range"},
          own_code_option(),
          private_option()};
}

LiveRequest read_live_request(const Arguments& arguments, const CompareConfig& config) {
  LiveRequest live;
  live.config = config;
  live.start_us = now_us();
  arguments.read("--seconds", live.limit_us, seconds_in(1e6, kLongestTraceUs));
  live.base.figure = figure_for_bench(config);
  for (const char* which : {"BASE", "NEW"}) refuse_container(words_of(arguments, which));

  Arguments with_shell = arguments;
  with_shell.program = {"/bin/sh", "-c", arguments.text("BASE").value()};
  TraceRequest& request = live.base.request = read_program_request(with_shell, "compare");
  read_loop_rules(arguments, request.config);
  live.base.machine = prepare_injection(request, /*prefers_proxy=*/true);
  live.now = live.base;
  live.now.request.command.back() = arguments.text("NEW").value();
  live.base.name = "base";
  live.now.name = "new";
  live.config.base = anonymous_text(words_of(arguments, "BASE"), request.config.is_private);
  live.config.now = anonymous_text(words_of(arguments, "NEW"), request.config.is_private);
  return live;
}

}  // namespace jx
