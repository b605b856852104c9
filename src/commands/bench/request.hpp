#pragma once

#include "commands/bench/model_request.hpp"
#include "commands/bench/pipeline.hpp"
#include "output/report/bench_config.hpp"

namespace jx {

/// A configuration, and what must not go into a report: real paths and an address. Empty is none.
struct BenchRequest {
  BenchConfig config;
  std::string image_path;
  std::string logits_path;
  std::string udp_destination;
  std::string mask_path;
  int run_index = 0;
  std::vector<std::string> left_out;  ///< The ids of rows that are unsupported or have failed.
  bool wants_recipe = false;
  ModelRequest model;
  bool holds_core = true;
  std::optional<int> core;  ///< Until the GPU has been opened, it is only what the user named.

  bool leaves_out(const std::string& id) const;
};

void map_json(Json& json, BenchRequest& request);

/// The routes that are still to be measured.
std::vector<Route> remaining_routes(const BenchRequest& request);

template <class Content>
struct Loaded {
  Content content;
  InputFile file;
};

// The loaders throw an InputError that names the flag and the file. A file must match `expected`,
// if given, and must be a regular file, since every run reads it again.
Loaded<Image> load_image(const std::string& path, const std::optional<InputFile>& expected);
Loaded<Logits> load_logits(const std::string& path, const std::optional<InputFile>& expected,
                           std::optional<int> classes, const std::optional<Signed>& threshold);

Workload load_workload(const BenchRequest& request);

struct MemoryNeed {
  std::uint64_t host_bytes = 0;
  std::uint64_t device_bytes = 0;
};

/// An upper bound for one run.
MemoryNeed memory_need(const BenchConfig& config);

/// require_memory, naming the flags that set the need.
void require_memory_for(const BenchConfig& config, std::uint64_t bytes,
                        std::optional<std::uint64_t> available, const char* kind);

}  // namespace jx
