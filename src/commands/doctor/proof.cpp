#include "commands/doctor/proof.hpp"

#include "base/format.hpp"
#include "base/os/clock.hpp"
#include "base/os/files.hpp"
#include "base/os/interrupt.hpp"
#include "base/os/program.hpp"
#include "base/os/temp_folder.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/report/bench_config.hpp"

namespace jx {
namespace {

/// A Nano takes some seconds to start CUDA twice from its memory card.
constexpr double kProofLimitUs = 90e6;
constexpr const char* kSpecimenJob = "specimen-";

[[noreturn]] void not_proved(const std::string& cause) {
  throw Error(Exit::CannotRun, cause);
}

/// Whether any of the report's `list` is so.
template <class Holds>
bool any_in(const Json& report, const char* list, Holds holds) {
  const Json items = report.member(list);
  for (std::size_t i = 0; i < items.list(); ++i) {
    if (holds(items.element(i))) return true;
  }
  return false;
}

std::string text_in(const Json& object, const char* key) {
  return object.has(key) ? object.member(key).as<std::string>() : "";
}

/// Returns the first error among the report's findings, or an empty string.
std::string first_error_in(const Json& report) {
  std::string first_error;
  any_in(report, "findings", [&](const Json& finding) {
    if (text_in(finding, "severity") != "error") return false;
    first_error = strf(" {} {}", text_in(finding, "message"), text_in(finding, "advice"));
    return true;
  });
  return first_error;
}

std::string what_was_proved(const std::string& command, const Json& report) {
  if (command == "trace") {
    const bool split = any_in(report, "results", [](const Json& row) {
      return row.member("bytes").as<double>() > 0 && row.member("wait_us").as<double>() > 0;
    });
    if (split) return "it saw a tiny program's copy wait for its kernel";
    not_proved("it did not see a tiny program's copy wait for its kernel." +
               first_error_in(report));
  }
  const bool caught = any_in(report, "results", [](const Json& row) {
    return text_in(row, "finding") == "host-read-in-flight";
  });
  if (caught) return "it caught the race in a tiny program";
  not_proved("it missed the race in a tiny program." + first_error_in(report));
}

std::string last_message(const std::string& output) {
  const std::string lead = "jetson-xfer: ";
  const std::size_t at = output.rfind(lead);
  return trim(at == std::string::npos ? output.substr(output.rfind('\n', output.size() - 2) + 1)
                                      : split(output.substr(at + lead.size()), '\n').front());
}

}  // namespace

std::optional<int> specimen_device(const std::string& job) {
  if (!starts_with(job, kSpecimenJob)) return std::nullopt;
  return static_cast<int>(parse_integer(job.substr(job.find('-') + 1), 0, kMaxDevice));
}

std::string prove(const std::string& jetson_xfer, const std::string& command, Way way, int device) {
  const TempFolder folder;
  const std::string report_path = folder.path() + "/report.json";
  ProgramRun run;
  run.command = {jetson_xfer, command,
                 "--json",    report_path,
                 "--inject",  way == Way::Proxy ? "proxy" : "driver",
                 "--",        jetson_xfer,
                 "--worker",  kSpecimenJob + std::to_string(device)};
  run.output_path = folder.path() + "/output";
  const double limit_us = now_us() + kProofLimitUs;
  run.should_stop = [&] { return now_us() > limit_us; };
  const ProgramEnd end = interrupted() ? ProgramEnd{} : run_users_program(run);
  if (interrupted()) throw Error(Exit::NoVerdict, "interrupted");
  if (end.stopped) not_proved("a tiny program hung under it for " + format_duration(kProofLimitUs));
  const std::string said = last_message(read_system_file(run.output_path).value_or(""));
  if (!path_exists(report_path)) {
    not_proved(end.signal != 0 ? strf("it was ended by signal {}", end.signal)
               : said.empty()  ? strf("it exited {} with no report", end.exit_status)
                               : said);
  }
  if (end.exit_status == static_cast<int>(Exit::RunFailed)) {
    not_proved("a tiny program failed under it. " + capitalised(said + " "));
  }
  try {
    return what_was_proved(command, Json::parse(read_input(report_path, kMaxJsonBytes)));
  } catch (const InputError& error) {
    not_proved(strf("its report cannot be read: {}", error.what()));
  }
}

}  // namespace jx
