#include "core/analysis/work_names.hpp"

#include "base/format.hpp"
#include "core/model/catalogue.hpp"

namespace jx {

void WorkNames::add_site(const Site& site, const std::string& line_id) {
  const std::string place = site.file.empty() ? "by " + line_id
                                              : strf("at line {} of {}", site.line,
                                                     site.file.substr(site.file.rfind('/') + 1));
  engine_sites_.push_back({"the TensorRT engine enqueued " + place, is_tensorrt(site.library)});
}

void WorkNames::note(const Call& call) {
  if (call.kind == CallKind::Launch && engine_sites_[call.site].is_tensorrt) {
    engine_kernels_.insert(call.name);
  }
}

std::set<std::string_view> WorkNames::engine_of(const Node& node, const Work& work) const {
  const EngineSite& site = engine_sites_[node.site];
  const bool is_replayed = node.kind == CallKind::GraphLaunch && node.site != 0 &&
                           work.kind == WorkKind::Kernel && engine_kernels_.count(work.name) != 0;
  if (!site.is_tensorrt && !is_replayed) return {};
  return {site.phrase};
}

const std::string& WorkNames::line_of(const Node& node) const {
  const EngineSite& site = engine_sites_[node.site];
  return site.is_tensorrt ? site.phrase : by_site[node.site];
}

}  // namespace jx
