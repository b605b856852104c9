#pragma once

#include "output/report/bench_config.hpp"

namespace jx {

/// The lines of a recipe that concern a network's own tensors, with TensorRT's calls in the form
/// that ran. They keep the outputs' addresses in `out`, with the mask's first.
class EngineRecipe {
 public:
  explicit EngineRecipe(const BenchConfig& config) : config_(config) {}

  std::vector<std::string> set_up(bool allocates_outputs) const;

  /// Uploads the inputs, and enqueues the network.
  std::vector<std::string> infer() const;

  /// Makes float `logits` of the mask's output.
  std::string unpack() const;

  /// Makes `labels` of a class map.
  std::string narrow(const std::string& labels) const;

 private:
  std::string address_of(const std::string& tensor) const;

  const BenchConfig& config_;
};

}  // namespace jx
