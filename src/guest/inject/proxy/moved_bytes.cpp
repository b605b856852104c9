#include "guest/inject/proxy/moved_bytes.hpp"

#include "guest/inject/copies.hpp"

namespace jx::inject {
namespace {

MemoryKind memory_at(const CopyEnd& end) {
  if (end.address == 0) return MemoryKind::Array;
  unsigned type = 0;
  unsigned is_managed = 0;
  std::array<CUpointer_attribute, 2> asked = {CU_POINTER_ATTRIBUTE_MEMORY_TYPE,
                                              CU_POINTER_ATTRIBUTE_IS_MANAGED};
  std::array<void*, 2> answers = {&type, &is_managed};
  driver().pointer_attributes(asked.size(), asked.data(), answers.data(), end.address);
  if (is_managed != 0) return MemoryKind::Managed;
  if (type == CU_MEMORYTYPE_HOST) return MemoryKind::Pinned;
  return type == 0 ? MemoryKind::Pageable : MemoryKind::Device;
}

}  // namespace

JX_SELDOM Work work_of_copy(const Interception& seen) {
  const Operation copy = copy_operation(seen.form, seen.arguments);
  Work work{copy.is_memset ? WorkKind::Memset : WorkKind::Copy};
  work.size = std::max(copy.from.width * copy.from.rows, copy.to.width * copy.to.rows);
  if (const auto* box = seen.arguments.as<const CUDA_MEMCPY3D*>(arg::Copy3d))
    work.size = box->WidthInBytes * box->Height * box->Depth;
  if (!copy.is_memset) work.from = memory_at(copy.from);
  work.to = memory_at(copy.to);
  return work;
}

bool downloads_to_pageable_memory(CUgraph graph) {
  const std::vector<CUgraphNode> nodes = nodes_in(graph);
  return std::any_of(nodes.begin(), nodes.end(), [](CUgraphNode node) {
    const int type = ask(driver().node_type, node).value_or(-1);
    if (type == CU_GRAPH_NODE_TYPE_GRAPH)
      return downloads_to_pageable_memory(ask(driver().child_graph, node).value_or(nullptr));
    const auto copy =
        type == CU_GRAPH_NODE_TYPE_MEMCPY ? ask(driver().copy_node, node) : std::nullopt;
    return copy && memory_at(copy_operation(*copy).to) == MemoryKind::Pageable;
  });
}

}  // namespace jx::inject
