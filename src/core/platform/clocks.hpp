#pragma once

#include "base/json.hpp"
#include "core/platform/system_files.hpp"

namespace jx {

/// A clock, and the range that its governor may move it in.
struct Clock {
  std::optional<double> now_mhz;
  std::optional<double> min_mhz;
  std::optional<double> max_mhz;
  std::optional<bool> locked;
};

struct Clocks {
  Clock gpu;
  Clock cpu;  ///< The range covers the online CPUs, and is locked if every CPU is.
  Clock memory;
  int cpus_online = 0;
  int cpus = 0;
  std::optional<double> gpu_load_percent;

  /// Whether the clocks are as jetson_clocks leaves them; that script keeps no status file. The
  /// memory clock does not count, since its floor can stay low while it is locked.
  std::optional<bool> locked() const;
};

Clocks read_clocks(const SystemFiles& files);

/// The files that hold the present rates, found once by whoever reads them often.
class ClockFiles {
 public:
  explicit ClockFiles(SystemFiles files);

  /// Whether there is a Jetson's GPU.
  bool has_gpu() const { return gpu_.has_value(); }

  std::optional<double> gpu_mhz() const;
  std::optional<double> cpu_mhz() const;
  std::optional<double> memory_mhz() const;

 private:
  SystemFiles files_;
  std::optional<std::string> gpu_;
  std::vector<std::string> cpus_;
};

void map_json(Json& json, Clock& clock);
void map_json(Json& json, Clocks& clocks);

}  // namespace jx
