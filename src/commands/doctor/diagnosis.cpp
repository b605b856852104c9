#include "commands/doctor/diagnosis.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "core/platform/remedies.hpp"

namespace jx {
namespace {

constexpr int kThrottlingMarginCelsius = 5;
constexpr int kHotCelsius = 90;
constexpr double kBusyPercent = 20;
/// A CUDA context alone takes a few hundred of a Jetson's shared megabytes.
constexpr std::uint64_t kLittleMemoryBytes = 600 * kMiB;

constexpr const char* kWithoutDesktop =
    "From a terminal over SSH, 'sudo systemctl isolate multi-user.target' ends the desktop until "
    "the next boot.";

class Diagnosis {
 public:
  Diagnosis(const Machine& machine, const MachineState& state)
      : machine_(machine), board_(machine.board), state_(state) {
    add_missing_files();
    add_power_mode();
    add_clocks();
    add_heat();
    add_load();
    add_device();
  }

  std::vector<Finding> findings;

 private:
  void warn(const char* id, const std::string& message, const std::string& advice,
            Basis basis = Basis::Measured) {
    findings.push_back({id, Severity::Warning, basis, message, advice});
  }

  void note(const char* id, const std::string& message, const std::string& advice,
            Basis basis = Basis::Measured) {
    findings.push_back({id, Severity::Info, basis, message, advice});
  }

  void add_missing_files() {
    if (!board_.is_jetson) {
      if (!board_.from_copy || state_.clocks.cpus > 0) return;
      return warn("board-unknown", "Nothing in this folder describes a machine.",
                  "It must stand for '/': make one with 'jetson-xfer doctor --capture DIR'.");
    }
    std::vector<std::string> missing;
    if (!board_.model) missing.emplace_back("model");
    if (!board_.l4t) missing.emplace_back("L4T release");
    if (!board_.power_mode) missing.emplace_back("power mode");
    if (!board_.clocks_locked) missing.emplace_back("clocks");
    if (missing.empty()) return;
    warn("board-unknown",
         strf("This is a Tegra board, and its {} cannot be read.", join_prose(missing)),
         "If this is a container, run 'jetson-xfer doctor --capture DIR' on the host, mount DIR, "
         "and name it in JETSON_XFER_ROOT.");
  }

  void add_power_mode() {
    if (!board_.power_mode) return;
    const PowerMode& current = *board_.power_mode;
    const std::optional<PowerMode>& fastest = state_.fastest_power_mode;
    if (!fastest) {
      note("power-mode-unranked",
           strf("The power mode is {}, and nvpmodel's configuration does not tell whether another "
                "is faster.",
                mode_phrase(current)),
           "'sudo nvpmodel -p --verbose' lists the modes. The lowest number need not be the "
           "fastest.");
    } else if (fastest->id != current.id) {
      warn("power-mode",
           strf("The power mode is {}, and this board's fastest is {}.", mode_phrase(current),
                mode_phrase(*fastest)),
           strf("If the supply and the cooling allow it, run 'sudo nvpmodel -m {}', which may ask "
                "for a reboot. To time what you will ship, keep the mode that you will ship.",
                fastest->id));
    }
  }

  void add_clocks() {
    const Clocks& clocks = state_.clocks;
    std::vector<std::string> free;
    const auto add = [&](const char* name, const Clock& clock) {
      if (clock.locked != false) return;
      free.push_back(
          strf("the {}'s between {:.0f} and {:.0f} MHz", name, *clock.min_mhz, *clock.max_mhz));
    };
    add("GPU", clocks.gpu);
    add("CPU", clocks.cpu);
    if (free.empty() || !board_.is_jetson) return;
    warn("clocks-not-locked",
         strf("Clocks follow the load, so work after a pause runs slower: {}.", join_prose(free)),
         how_to_lock_clocks(board_));
  }

  void add_heat() {
    const Thermal& thermal = state_.thermal;
    const auto is_hot = [](const Sensor& sensor) {
      return sensor.throttles_at_celsius
                 ? sensor.celsius >= *sensor.throttles_at_celsius - kThrottlingMarginCelsius
                 : sensor.celsius >= kHotCelsius;
    };
    // A sensor with no limit of its own, such as Orin's junction, repeats those that have one.
    const bool has_limits = std::any_of(thermal.sensors.begin(), thermal.sensors.end(),
                                        [](const Sensor& s) { return s.throttles_at_celsius; });
    const auto hot =
        std::find_if(thermal.sensors.begin(), thermal.sensors.end(), [&](const Sensor& sensor) {
          return sensor.throttles_at_celsius.has_value() == has_limits && is_hot(sensor);
        });
    if (thermal.throttled_by && !thermal.throttled_by->empty()) {
      warn("throttled",
           strf("Clocks are being held down by {}.", join_prose(*thermal.throttled_by)),
           how_to_cool(board_));
    } else if (hot != thermal.sensors.end()) {
      warn("hot",
           strf("{} is at {} C, and {}.", hot->name, hot->celsius,
                has_limits ? strf("throttling starts at {} C", *hot->throttles_at_celsius)
                           : "where throttling starts cannot be read"),
           how_to_cool(board_));
    }
    if (thermal.over_current_events > 0U) {
      warn("over-current",
           strf("The board has slowed itself {} since boot, because it drew too much current.",
                count_of(*thermal.over_current_events, "time")),
           kHowToAvoidOverCurrent);
    }
  }

  void add_load() {
    if (state_.clocks.gpu_load_percent >= kBusyPercent) {
      warn("gpu-busy",
           strf("Something else is using {:.0f}% of the GPU, and its work will be in every timing.",
                *state_.clocks.gpu_load_percent),
           board_.is_jetson ? strf("Stop it. {}", kWithoutDesktop)
                            : "Stop it; nvidia-smi lists the processes.");
    }
    if (state_.available_bytes && *state_.available_bytes < kLittleMemoryBytes) {
      warn("little-memory",
           strf("Only {} of memory is available{}.", format_bytes(*state_.available_bytes),
                board_.is_jetson ? ", which the GPU shares" : ""),
           strf("Close other programs. {}", board_.is_jetson ? kWithoutDesktop : ""));
    }
  }

  void add_device() {
    if (!machine_.attributes) return;
    const DeviceTraits& device = *machine_.attributes;
    if (!device.integrated) {
      note("discrete-gpu", "This GPU has memory of its own, and a Jetson's shares the CPU's.",
           "A ranking of strategies made here says nothing about a Jetson.");
    }
    if (device.pinned_is_cpu_uncached()) {
      note("uncached-pinned-memory",
           "This GPU has no cache coherency, so the CPU reads pinned and mapped memory slowly.",
           "'jetson-xfer bench' times that read too.", Basis::Rule);
    }
    if (device.managed_memory && !device.concurrent_managed_access) {
      note("managed-not-concurrent",
           "While any kernel runs, the CPU faults on managed memory that is attached globally.",
           "Synchronise first, or attach each buffer to its stream.", Basis::Rule);
    }
    if (device.kernel_time_limit.value_or(false)) {
      note("kernel-time-limit", "A watchdog ends any kernel that runs for more than a few seconds.",
           "Our own kernels are short. Keep yours, and any in a scenario script, under a second.");
    }
  }

  const Machine& machine_;
  const Board& board_;
  const MachineState& state_;
};

}  // namespace

std::vector<Finding> diagnose(const Machine& machine, const MachineState& state) {
  return Diagnosis(machine, state).findings;
}

}  // namespace jx
