#include "output/comparison/differences.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/text.hpp"
#include "core/model/catalogue.hpp"
#include "output/comparison/rows.hpp"

namespace jx {
namespace {

using OptionalText = std::optional<std::string>;

OptionalText power_mode_of(const Machine& machine) {
  const auto& mode = machine.board.power_mode;
  if (!mode) return std::nullopt;
  return mode_phrase(*mode);
}

bool power_modes_differ(const PowerMode& a, const PowerMode& b) {
  // A JetPack release may number the same mode differently.
  return a.name && b.name ? *a.name != *b.name : a.id != b.id;
}

OptionalText clocks_of(const Machine& machine) {
  if (!machine.board.clocks_locked) return std::nullopt;
  return *machine.board.clocks_locked ? "locked" : "not locked";
}

/// Every Orin calls its GPU "Orin", whatever its size.
OptionalText multiprocessors_of(const Machine& machine) {
  if (!machine.attributes || machine.attributes->multiprocessors == 0) return std::nullopt;
  return std::to_string(machine.attributes->multiprocessors);
}

/// What tells two modules with one SoC apart, under any of their names.
std::string family_of(const OptionalText& model) {
  const std::string name = lower(model.value_or(""));
  for (const char* word : {"nano", "nx"}) {
    if (name.find(word) != std::string::npos) return word;
  }
  return "";
}

/// Every key counts as the workload unless it is in `ignored`, so a new option is safe by default.
/// A key there also stands for all the keys inside it.
std::vector<Difference> keys_that_differ(const Json& base, const Json& now,
                                         const std::set<std::string>& ignored) {
  std::map<std::string, Difference> by_path;
  const auto note = [&](const Json& config, std::string Difference::*side) {
    for (const JsonLeaf& leaf : config.leaves()) {
      if (leaf.text.empty() || ignored.count(leaf.path) != 0) continue;
      if (ignored.count(split(leaf.path, '.').front()) != 0) continue;
      const bool whole = leaf.is_number && ends_with(leaf.text, ".0");
      by_path.emplace(leaf.path, Difference{leaf.path, "none", "none", true}).first->second.*side =
          leaf.text.substr(0, leaf.text.size() - (whole ? 2 : 0));
    }
  };
  note(base, &Difference::base);
  note(now, &Difference::now);
  std::vector<Difference> differences;
  for (const auto& entry : by_path) {
    if (entry.second.base != entry.second.now) differences.push_back(entry.second);
  }
  return differences;
}

bool share_an_item(const Difference& lists) {
  const std::vector<std::string> base = split(lists.base, ',');
  const std::vector<std::string> now = split(lists.now, ',');
  return std::find_first_of(base.begin(), base.end(), now.begin(), now.end()) != base.end();
}

/// The program, and for an interpreter its script, is the code under test, under whatever name. The
/// words after it choose the workload. A checkout's folder changes from job to job, so paths count
/// by their last part.
void add_command(const std::vector<std::string>& base, const std::vector<std::string>& now,
                 std::vector<Difference>& differences) {
  if (base == now) return;
  const auto workload_of = [](const std::vector<std::string>& command) {
    // A wrapper such as env or taskset may come before an interpreter, and options after it.
    const auto interpreter =
        std::find_if(command.begin(), command.end(), [](const std::string& word) {
          const std::string name = file_name(word);
          return starts_with(name, "python") || name == "sh" || name == "bash";
        });
    auto script = std::find_if(interpreter, command.end(), [](const std::string& word) {
      return ends_with(word, ".py") || ends_with(word, ".sh") || word == "-m";
    });
    if (script != command.end() && *script == "-m") ++script;
    const auto program = script != command.end() ? script : command.begin();
    std::vector<std::string> words;
    if (program != command.end()) {
      std::transform(program + 1, command.end(), std::back_inserter(words), file_name);
    }
    return words;
  };
  differences.push_back(
      {"command", join(base, " "), join(now, " "), workload_of(base) != workload_of(now)});
}

/// A rebuilt engine, or another TensorRT, is the change under test. Other tensors are another
/// workload, and so are other copies of a traced loop.
void add_tensors(const BenchConfig& base, const BenchConfig& now,
                 std::vector<Difference>& differences) {
  const auto add = [&](const char* what, bool blocks, auto text_of) {
    const auto shown = [&](const BenchConfig& config) {
      const std::string text = text_of(config.engine.value_or(EngineConfig{}), config);
      return text.empty() ? "none" : text;
    };
    if (shown(base) != shown(now)) differences.push_back({what, shown(base), shown(now), blocks});
  };
  using Engine = const EngineConfig&;
  using Config = const BenchConfig&;
  add("model", false, [](Engine, Config config) { return config.model.value_or(""); });
  add("engine's SHA-256", false, [](Engine engine, Config) { return engine.sha256.substr(0, 12); });
  add("TensorRT", false, [](Engine engine, Config) { return engine.tensorrt; });
  add("mask made of", true,
      [](Engine engine, Config) { return engine.mask_output ? name_of(engine.mask_kind) : ""; });
  add("tensors", true, [](Engine engine, Config) {
    std::vector<std::string> shapes;
    for (const auto* tensors : {&engine.inputs, &engine.outputs}) {
      for (const Tensor& tensor : *tensors) shapes.push_back(format_dimensions(tensor.shape));
    }
    return join(shapes, ", ");
  });
  add("loop's copies", true, [](Engine, Config config) {
    std::vector<std::string> sizes;
    for (const auto* all : {&config.uploads, &config.downloads}) {
      for (const LoopCopies& copies : *all)
        sizes.push_back(strf("{}x{}", copies.count, copies.bytes));
    }
    return join(sizes, ", ");
  });
}

}  // namespace

std::vector<Difference> machine_differences(const Machine& base, const Machine& now) {
  std::vector<Difference> differences;
  const auto add = [&](const char* what, const OptionalText& a, const OptionalText& b,
                       bool blocks) {
    if (a == b) return;
    differences.push_back({what, a.value_or("unknown"), b.value_or("unknown"), blocks && a && b});
  };
  const Board& a = base.board;
  const Board& b = now.board;
  add("GPU", base.gpu, now.gpu, true);
  if (base.gpu == now.gpu) {
    add("multiprocessors", multiprocessors_of(base), multiprocessors_of(now), true);
  }
  // A JetPack release may rename a board.
  add("board", a.model, b.model, a.l4t == b.l4t || family_of(a.model) != family_of(b.model));
  add("SoC", a.soc, b.soc, true);
  if (!a.power_mode || !b.power_mode || power_modes_differ(*a.power_mode, *b.power_mode)) {
    add("power mode", power_mode_of(base), power_mode_of(now), true);
  }
  add("clocks", clocks_of(base), clocks_of(now), true);
  add("JetPack", a.jetpack, b.jetpack, false);
  add("L4T", a.l4t, b.l4t, false);
  add("CUDA driver", base.cuda_driver, now.cuda_driver, false);
  add("CUDA runtime", base.cuda_runtime, now.cuda_runtime, false);
  return differences;
}

std::vector<Difference> config_differences(const BenchConfig& base, const BenchConfig& now) {
  std::vector<Difference> differences =
      keys_that_differ(to_json(base), to_json(now),
                       {"network", "strategies", "runs", "run_us", "device", "image.path",
                        "logits.path", "model", "engine"});
  // Lists that overlap only choose rows, and a row that is missing says so itself.
  const auto chooses_rows = [](const Difference& lists) {
    return (lists.what == "payloads" || lists.what == "postprocess") && share_an_item(lists);
  };
  differences.erase(std::remove_if(differences.begin(), differences.end(), chooses_rows),
                    differences.end());
  add_tensors(base, now, differences);
  return differences;
}

std::vector<Difference> config_differences(const SweepConfig& base, const SweepConfig& now) {
  return keys_that_differ(to_json(base), to_json(now),
                          {"sizes_bytes", "strategies", "directions", "runs", "run_us", "device"});
}

std::vector<Difference> config_differences(const TraceConfig& base, const TraceConfig& now) {
  std::vector<Difference> differences =
      keys_that_differ(to_json(base), to_json(now),
                       {"command", "record_us", "skip_us", "runs", "frames", "inject", "own_code",
                        "private", "predict"});
  add_command(base.command, now.command, differences);
  return differences;
}

std::vector<Difference> config_differences(const CheckConfig& base, const CheckConfig& now) {
  std::vector<Difference> differences =
      keys_that_differ(to_json(base), to_json(now),
                       {"command", "record_us", "frames", "inject", "own_code", "private"});
  for (Difference& difference : differences) {
    // Parameter sizes follow from the toolkit, and suppressions are part of the team's code.
    // Both ways in find the same hazards.
    difference.blocks = difference.what != "parameter_sizes" && difference.what != "suppress" &&
                        difference.what != "way_in";
  }
  add_command(base.command, now.command, differences);
  return differences;
}

std::vector<Difference> config_differences(const ScenarioConfig& base, const ScenarioConfig& now) {
  return keys_that_differ(to_json(base), to_json(now),
                          {"scenarios", "variant", "repeat", "device"});
}

std::vector<Finding> unknown_conditions(const Machine& base, const Machine& now) {
  // A discrete GPU has no nvpmodel or jetson_clocks, and a prediction has no GPU.
  const bool is_jetson = base.integrated.value_or(false) || now.integrated.value_or(false);
  std::vector<Finding> warnings;
  const auto add = [&](const char* id, const char* what, const OptionalText& a,
                       const OptionalText& b) {
    if ((a && b) || (!a && !b && !is_jetson)) return;
    warnings.push_back(caution(id,
                               strf("{} unknown in {}, so it may have differed.", what,
                                    a   ? "the new report"
                                    : b ? "the base report"
                                        : "both reports"),
                               "In a container, set JETSON_XFER_ROOT to a mount of the host's /."));
  };
  add("unknown-power-mode", "The power mode is", power_mode_of(base), power_mode_of(now));
  add("unknown-clocks", "Whether the clocks were locked is", clocks_of(base), clocks_of(now));
  if (warnings.size() > 1) warnings.front().advice.clear();
  return warnings;
}

bool is_about_conditions(const Finding& finding) {
  const CatalogueEntry* entry = catalogue_entry(finding.id);
  return entry != nullptr && entry->subject == Subject::Machine;
}

void repeat_warnings(const std::vector<Finding>& findings, const char* side,
                     std::vector<Finding>& warnings) {
  for (const Finding& finding : findings) {
    if (!is_about_conditions(finding)) continue;
    warnings.push_back(finding);
    warnings.back().message = strf("In the {} report: {}", side, finding.message);
  }
}

}  // namespace jx
