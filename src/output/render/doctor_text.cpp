#include "output/render/doctor_text.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/render/envelope_text.hpp"

namespace jx {
namespace {

constexpr const char* kNotKnown = "unknown";
constexpr std::size_t kMostSensorsShown = 4;

std::string known_parts(const std::vector<std::string>& parts) {
  return parts.empty() ? kNotKnown : join(parts, ", ");
}

std::string board_line(const Board& board) {
  if (!board.model && !board.soc) return kNotKnown;
  return strf("{} ({})", board.model.value_or("model unknown"), board.soc.value_or("SoC unknown"));
}

std::string release_line(const Board& board) {
  if (!board.l4t) return kNotKnown;
  return strf("L4T {}, JetPack {}", *board.l4t, board.jetpack.value_or(kNotKnown));
}

std::string mode_line(const DoctorReport& report) {
  const std::optional<PowerMode>& mode = report.machine.board.power_mode;
  if (!mode) return kNotKnown;
  const std::optional<PowerMode>& fastest = report.state.fastest_power_mode;
  return mode_phrase(*mode) + (fastest && fastest->id == mode->id ? ", and none is faster" : "");
}

std::string clock_line(const Clock& clock) {
  std::vector<std::string> parts;
  if (clock.now_mhz) parts.push_back(strf("{:.0f} MHz", *clock.now_mhz));
  if (!clock.now_mhz && clock.max_mhz) parts.emplace_back("rate unknown");
  if (clock.locked.value_or(false)) {
    parts.emplace_back("locked");
  } else if (clock.min_mhz && clock.max_mhz) {
    parts.push_back(strf("{}{:.0f} to {:.0f} MHz", clock.locked ? "not locked: " : "",
                         *clock.min_mhz, *clock.max_mhz));
  } else if (clock.max_mhz) {
    parts.push_back(strf("at most {:.0f} MHz", *clock.max_mhz));
  }
  return known_parts(parts);
}

std::string cpu_line(const Clocks& clocks) {
  return clock_line(clocks.cpu) +
         (clocks.cpus > 0 ? strf("; {} of {} cores online", clocks.cpus_online, clocks.cpus) : "");
}

std::string memory_clock_line(const DoctorReport& report) {
  const Clock& clock = report.state.clocks.memory;
  const bool needs_root = !clock.now_mhz && !clock.min_mhz && report.machine.board.l4t;
  return clock_line(clock) + (needs_root ? " (before L4T 38 only root can read the rate)" : "");
}

std::string temperature_line(const Thermal& thermal) {
  std::vector<std::string> parts;
  for (const Sensor& sensor : thermal.sensors) {
    if (parts.size() == kMostSensorsShown) {
      parts.push_back(strf("{} more", thermal.sensors.size() - parts.size()));
      break;
    }
    parts.push_back(strf("{} {} C", sensor.name, sensor.celsius));
  }
  return known_parts(parts);
}

std::string throttling_line(const Thermal& thermal) {
  std::string text = !thermal.throttled_by           ? kNotKnown
                     : thermal.throttled_by->empty() ? "none now"
                                                     : "by " + join_prose(*thermal.throttled_by);
  if (const auto events = thermal.over_current_events) {
    text += strf("; {} since boot", count_of(*events, "over-current event"));
  }
  return text;
}

std::string memory_line(const MachineState& state) {
  std::vector<std::string> parts;
  if (state.memory_bytes) parts.push_back(format_bytes(*state.memory_bytes));
  if (state.available_bytes) parts.push_back(format_bytes(*state.available_bytes) + " available");
  return known_parts(parts);
}

std::string capability_line(const DoctorReport& report, const std::string& id) {
  const auto row = std::find_if(report.results.begin(), report.results.end(),
                                [&](const Capability& capability) { return capability.id == id; });
  if (row == report.results.end()) return kNotKnown;
  const char* no = id == "gpu" || id == "tensorrt" ? "none" : "cannot run";
  return strf("{}: {}",
              row->status == Works::Yes  ? "works"
              : row->status == Works::No ? no
                                         : kNotKnown,
              row->reason);
}

std::string ways_that_work(const DoctorReport& report, const std::string& command) {
  std::vector<std::string> ways;
  for (const Capability& row : report.results) {
    if (row.status != Works::Yes) continue;
    if (row.id == command + "/cupti") ways.emplace_back("CUPTI");
    if (row.id == command + "/proxy") ways.emplace_back("the proxy");
  }
  return ways.empty() ? "" : ", through " + join_prose(ways);
}

std::string gpu_line(const DoctorReport& report) {
  const Machine& machine = report.machine;
  if (!machine.gpu || !machine.attributes) return capability_line(report, "gpu");
  const DeviceTraits& device = *machine.attributes;
  return strf("{}, {}, compute capability {}.{}, {}", *machine.gpu,
              device.integrated ? "integrated" : "discrete", device.compute_capability / 10,
              device.compute_capability % 10,
              count_of(static_cast<std::uint64_t>(std::max(device.multiprocessors, 0)), "SM"));
}

std::string cuda_line(const DoctorReport& report) {
  return strf("driver {}, our runtime {}, installed toolkit {}",
              report.machine.cuda_driver.value_or(kNotKnown),
              report.machine.cuda_runtime.value_or(kNotKnown),
              report.state.cuda_toolkit.value_or(kNotKnown));
}

std::string attribute_line(const std::optional<DeviceTraits>& device) {
  if (!device) return kNotKnown;
  return strf(
      "canMapHostMemory={:d} hostRegisterSupported={:d} managedMemory={:d} "
      "concurrentManagedAccess={:d} pageableMemoryAccess={:d}",
      device->can_map_host_memory, device->host_register_supported, device->managed_memory,
      device->concurrent_managed_access, device->pageable_memory_access);
}

void add_strategy_rows(const DoctorReport& report, Table& table) {
  std::vector<std::string> supported;
  std::vector<TableRow> others;
  for (const Capability& row : report.results) {
    if (!starts_with(row.id, kStrategyRow)) continue;
    const std::string name = row.id.substr(std::string(kStrategyRow).size());
    if (row.status == Works::Yes) supported.push_back(name);
    if (row.status == Works::No) others.push_back({{""}, strf("not {}: {}", name, row.reason)});
  }
  table.rows.push_back({{"Strategies"}, known_parts(supported)});
  table.rows.insert(table.rows.end(), others.begin(), others.end());
}

}  // namespace

void write_doctor(Page& page, const DoctorReport& report) {
  const Board& board = report.machine.board;
  const MachineState& state = report.state;
  Table table{{},
              1,
              {{{"Board"}, board_line(board)},
               {{"Release"}, release_line(board)},
               {{"Power mode"}, mode_line(report)},
               {{"GPU clock"}, clock_line(state.clocks.gpu)},
               {{"CPU clock"}, cpu_line(state.clocks)},
               {{"Memory clock"}, memory_clock_line(report)},
               {{"Temperature"}, temperature_line(state.thermal)},
               {{"Throttling"}, throttling_line(state.thermal)},
               {{"Memory"}, memory_line(state)},
               {{"GPU"}, gpu_line(report)},
               {{"CUDA"}, cuda_line(report)},
               {{"Attributes"}, attribute_line(report.machine.attributes)}}};
  add_strategy_rows(report, table);
  for (const char* command : {"trace", "check"}) {
    table.rows.push_back(
        {{command}, capability_line(report, command) + ways_that_work(report, command)});
  }
  if (const std::string line = capability_line(report, "tensorrt"); line != kNotKnown) {
    table.rows.push_back({{"TensorRT"}, line});
  }
  page.table(table);
  page.gap();
  write_findings(page, report.findings);
  if (std::none_of(report.findings.begin(), report.findings.end(),
                   [](const Finding& finding) { return finding.severity != Severity::Info; })) {
    page.paragraph("No problem in what could be read.");
  }
  if (report.config.root) {
    page.paragraph(strf("The board is as the copy in '{}' describes it.", *report.config.root));
  }
}

}  // namespace jx
