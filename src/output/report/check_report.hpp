#pragma once

#include "core/model/target.hpp"
#include "output/report/trace_report.hpp"

namespace jx {

// docs/report.schema.json says what each key means.

enum class Certainty { Possible, Certain };

template <>
struct EnumNames<Certainty> {
  static constexpr const char* kWhat = "certainty";
  static std::vector<std::string> names() { return {"possible", "certain"}; }
};

struct CheckConfig {
  static constexpr const char* kKind = "check";

  std::vector<std::string> command;  ///< Without user names and addresses.
  std::optional<double> record_us;
  Injection injection = Injection::Auto;
  std::optional<Target> target;  ///< Nothing for this device's own rules.
  bool serialize = false;
  bool parameter_sizes = true;
  std::optional<std::string> suppress;
  std::vector<std::string> own_code;
  Way way = Way::Cupti;
  bool is_private = false;  ///< The arguments and all source text are left out.
  std::optional<int> frames;
};

/// A line of the user's. Without debug information it has only a function and a module.
struct Place {
  std::optional<std::string> file;
  std::optional<int> line;
  std::string function;
  std::string module;
  std::string text;
  std::optional<std::string> generated = {};  ///< The line that torch.compile made of it.
};

/// "camera.py:12", or else "grab() in libcamera.so". Empty for no place.
std::string place_name(const Place& place);

/// One kind of hazard between one pair of lines.
struct CheckRow {
  std::string id;
  std::string finding;
  Certainty certainty = Certainty::Possible;
  Place place;  ///< The later of the two accesses.
  Place other;  ///< The earlier one; empty where one call is wrong by itself.
  std::uint64_t count = 0;
  std::string message;
  std::string advice;
};

struct Watched {
  std::uint64_t processes = 0;
  std::uint64_t buffers = 0;
  std::uint64_t transfers = 0;
  std::uint64_t kernels = 0;
};

/// Something that a clean result says nothing about.
struct Gap {
  std::string id;
  std::optional<std::uint64_t> count;  ///< Nothing for a limit of every run.
  std::string message;
};

/// A line of the --suppress file, and how many rows it silenced.
struct Suppressed {
  std::string rule;
  std::uint64_t rows = 0;
};

struct CheckReport : Report<CheckConfig, CheckRow> {
  Watched watched;
  std::vector<Gap> not_checked;
  std::vector<Suppressed> suppressed;
  /// What the program was told of concurrentManagedAccess, if that was not the device's own answer.
  std::optional<bool> told_concurrent_managed_access;
};

void map_json(Json& json, CheckConfig& config);
void map_json(Json& json, CheckRow& row);
void map_json(Json& json, Watched& watched);
void map_json(Json& json, Gap& gap);
void map_json(Json& json, Suppressed& suppressed);
void map_json(Json& json, CheckReport& report);

}  // namespace jx
