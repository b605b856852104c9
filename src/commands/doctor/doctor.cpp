#include "commands/doctor/doctor.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "commands/bench/tensorrt_python.hpp"
#include "commands/doctor/diagnosis.hpp"
#include "commands/trace/privacy.hpp"
#include "core/model/strategy_info.hpp"

namespace jx {
namespace {

/// Our errors are a cause and then, in sentences of their own, a remedy.
Finding finding_from_error(const std::string& id, const std::string& subject, const Error& error) {
  std::string text = without_names(trim(error.what()));
  const std::string lead = "cannot run here: ";
  if (starts_with(text, lead)) text.erase(0, lead.size());
  if (!ends_with(text, ".")) text += ".";
  const std::size_t end = std::min(text.find(". "), text.size() - 1);
  return {id, Severity::Warning, Basis::Measured, strf("{}: {}", subject, text.substr(0, end + 1)),
          trim(text.substr(end + 1))};
}

/// Bad input is the user's to mend, and an interrupt proves nothing either way.
Capability probe_capability(const std::string& id, const std::string& subject, DoctorReport& report,
                            const std::function<std::string()>& action) {
  try {
    return {id, Works::Yes, action()};
  } catch (const Error& error) {
    if (error.exit() == Exit::BadInput) throw;
    if (error.exit() == Exit::NoVerdict) {
      report.complete = false;
      return {id, Works::Unknown, "interrupted"};
    }
    const Finding finding = finding_from_error("no-" + id, subject, error);
    report.findings.push_back(finding);
    const std::size_t start = subject.size() + 2;
    return {id, Works::No, finding.message.substr(start, finding.message.size() - start - 1)};
  }
}

/// A command works if either way in does. Each way gets a row of its own in `ways`.
Capability probe_ways(const std::string& command, const GpuProbes& probes, DoctorReport& report,
                      std::vector<Capability>& ways) {
  const std::size_t findings_before = report.findings.size();
  Capability best{command, Works::No, ""};
  for (const Way way : {Way::Cupti, Way::Proxy}) {
    const std::string subject = command + (way == Way::Proxy ? " cannot run through the proxy"
                                                             : " cannot run through CUPTI");
    Capability row =
        probe_capability(command, subject, report, [&] { return probes.prove(command, way); });
    if (best.status != Works::Yes) best = row;
    row.id += "/" + name_of(way);
    ways.push_back(row);
  }
  if (best.status != Works::Yes || report.findings.size() == findings_before) return best;
  // The other way serves, so this is no problem. It is said once for both commands.
  Finding other_way = report.findings.back();
  report.findings.pop_back();
  other_way.id = ways.back().status == Works::No ? "no-proxy" : "no-cupti";
  other_way.severity = Severity::Info;
  if (std::none_of(report.findings.begin(), report.findings.end(),
                   [&](const Finding& known) { return known.id == other_way.id; })) {
    report.findings.push_back(other_way);
  }
  return best;
}

/// Only `bench --model` needs TensorRT, so its absence is no problem unless it is broken.
void add_tensorrt(const GpuProbes& probes, DoctorReport& report) {
  bool is_broken = true;
  report.results.push_back(probe_capability("tensorrt", "bench --model cannot run", report, [&] {
    try {
      return without_names(probes.find_tensorrt());
    } catch (const NoTensorRt& error) {
      is_broken = error.is_broken;
      throw;
    }
  }));
  if (!is_broken) report.findings.pop_back();
}

void add_strategies(const Capability& without_gpu, DoctorReport& report) {
  for (const StrategyInfo& strategy : all_strategies()) {
    Capability row{kStrategyRow + strategy.name, Works::Unknown, without_gpu.reason};
    if (const auto& device = report.machine.attributes) {
      const auto why_not = why_unsupported(strategy.needs, *device, 1);
      row = {row.id, why_not ? Works::No : Works::Yes, why_not.value_or("")};
    }
    report.results.push_back(row);
  }
}

}  // namespace

DoctorReport examine(const SystemFiles& files, const std::optional<GpuProbes>& probes) {
  DoctorReport report;
  report.complete = true;
  const Board board = read_board(files);
  report.machine = describe_machine(std::nullopt, board);
  // The state is read before our own programs raise the clocks and the load.
  report.state = read_machine_state(files);
  Capability gpu{"gpu", Works::Unknown, "a copy of the files cannot tell"};
  if (probes) {
    if (!board.is_jetson && !files.is_copy()) probes->add_state(report.state);
    report.machine.cuda_runtime = probes->cuda_runtime;
    gpu = probe_capability("gpu", "No GPU can be used", report, [&] {
      report.machine = describe_machine(probes->describe(), board);
      return "";
    });
  }
  report.results.push_back(gpu);

  Capability without_gpu = gpu;
  if (gpu.status == Works::No) without_gpu.reason = "it needs a GPU";
  std::vector<Capability> ways;
  for (const std::string command : {"trace", "check"}) {
    report.results.push_back(gpu.status != Works::Yes
                                 ? Capability{command, gpu.status, without_gpu.reason}
                                 : probe_ways(command, *probes, report, ways));
  }
  add_strategies(without_gpu, report);
  report.results.insert(report.results.end(), ways.begin(), ways.end());
  if (probes && probes->find_tensorrt) add_tensorrt(*probes, report);

  const std::vector<Finding> found = diagnose(report.machine, report.state);
  report.findings.insert(report.findings.end(), found.begin(), found.end());
  std::stable_sort(report.findings.begin(), report.findings.end(),
                   [](const Finding& a, const Finding& b) { return a.severity > b.severity; });
  return report;
}

}  // namespace jx
