#pragma once

#include <set>
#include <string_view>

#include "core/graph/run_graph.hpp"
#include "core/model/site.hpp"

namespace jx {

/// What a process's work is called.
class WorkNames {
 public:
  std::vector<std::string> by_name;  ///< The process's names, shortened.
  /// The line of each site, if kernels go by the lines that launched them. Otherwise it is empty.
  std::vector<std::string> by_site;

  /// Sites must come in their order. `line_id` is the name of the site's line.
  void add_site(const Site& site, const std::string& line_id);

  /// Notes which kernels are an engine's. An engine runs once before it is captured, so its kernels
  /// are known in a graph too.
  void note(const Call& call);

  /// "the TensorRT engine enqueued at line 31 of infer.py" if the work is an engine's, and
  /// otherwise nothing. An engine's kernels have generated names, which tell its user nothing.
  std::set<std::string_view> engine_of(const Node& node, const Work& work) const;

  /// That phrase, or else the node's entry in `by_site`.
  const std::string& line_of(const Node& node) const;

 private:
  struct EngineSite {
    std::string phrase;
    bool is_tensorrt;
  };

  std::vector<EngineSite> engine_sites_;
  std::set<std::uint32_t> engine_kernels_;
};

}  // namespace jx
