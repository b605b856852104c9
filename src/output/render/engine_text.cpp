#include "output/render/engine_text.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "core/workload/mask_output.hpp"

namespace jx {
namespace {

constexpr std::size_t kMostListed = 4;
constexpr std::size_t kHashDigitsShown = 12;

std::string short_list(std::vector<std::string> items) {
  if (items.size() > kMostListed + 1) {
    items[kMostListed] = strf("{} more", items.size() - kMostListed);
    items.resize(kMostListed + 1);
  }
  return join_prose(items);
}

std::string mask_sentence(const BenchConfig& config, const Tensor& output) {
  const EngineConfig& engine = *config.engine;
  std::string how = strf("the argmax of {} classes", config.shape.classes);
  if (engine.channels_last) how += ", which are last";
  if (engine.mask_kind == OutputKind::ClassMap) how = "a class map";
  if (engine.mask_kind == OutputKind::OneChannel) {
    how = strf("1 above {:g}", config.threshold.value_or(Signed{}).value);
  }
  return strf(" The mask is made of {}, as {}.", describe(output), how);
}

std::string copies_phrase(const std::vector<LoopCopies>& all) {
  std::vector<std::string> items;
  items.reserve(all.size());
  for (const LoopCopies& copies : all) {
    items.push_back(strf("{}{} {} at {}", copies.count > 1 ? strf("{} times ", copies.count) : "",
                         format_bytes(copies.bytes), copies.is_pageable ? "pageable" : "pinned",
                         copies.line));
  }
  return items.empty() ? "nothing" : short_list(items);
}

}  // namespace

void write_engine_times(Page& page, const EngineTimes& times) {
  Table table{{"The engine", "Rate", "Frame"}};
  const auto add = [&](const char* how, double us, const std::string& note) {
    table.rows.push_back({{how, us > 0 ? format_rate(1e6 / us) : "-", format_duration(us)}, note});
  };
  add("alone", times.alone_us, "back to back, as trtexec --noDataTransfers");
  if (times.graph_us) add("alone, as a graph", *times.graph_us, "the same, with --useCudaGraph");
  add("with its copies", times.with_copies_us, "pinned, one at a time, as trtexec's Latency");
  add("by a CPU timer", times.timer_us,
      strf("pageable: upload {}, enqueue {}, download {}", format_duration(times.upload_us),
           format_duration(times.enqueue_us), format_duration(times.download_us)));
  page.table(table);
  page.gap();
}

std::string engine_sentences(const BenchConfig& config) {
  const EngineConfig& engine = config.engine.value();
  if (engine.outputs.empty()) return strf("{} was not loaded.", engine.path);
  std::vector<std::string> inputs;
  inputs.reserve(engine.inputs.size());
  for (const Tensor& input : engine.inputs) inputs.push_back(describe(input));
  std::string text = strf("{} (SHA-256 {}) on TensorRT {}, from {}. It takes {}.", engine.path,
                          engine.sha256.substr(0, kHashDigitsShown), engine.tensorrt, engine.python,
                          inputs.empty() ? "no input" : short_list(inputs));
  std::vector<std::string> others;
  for (const Tensor& output : engine.outputs) {
    if (output.name == engine.mask_output) {
      text += mask_sentence(config, output);
    } else {
      others.push_back(describe(output));
    }
  }
  if (!others.empty()) text += strf(" Transferred unchanged: {}.", short_list(others));
  if (engine.mask_output) return text + " --output chooses another, or none.";
  const bool has_choice = std::any_of(engine.outputs.begin(), engine.outputs.end(), can_be_mask);
  return has_choice ? text + " --output names one to make a mask of." : text;
}

std::string loop_sentence(const BenchConfig& config) {
  return strf("Like a loop that uploads {}, computes for {}, and downloads {}.",
              copies_phrase(config.uploads), format_duration(config.inference_us),
              copies_phrase(config.downloads));
}

}  // namespace jx
