#pragma once

#include <cuda.h>

#include <optional>
#include <vector>

#include "guest/guard/address_range.hpp"

namespace jx::inject {

/// The start of every version of CUDA_KERNEL_NODE_PARAMS, and what the second adds.
struct KernelNode {
  CUfunction function;
  unsigned extents[7];
  void** parameters;
  void** extra = nullptr;
  CUfunction kernel = nullptr;
  CUcontext context = nullptr;
};

/// What the guest itself asks of the driver. The types are our own, since the driver may be newer
/// than our headers. Those that came after CUDA 10.2 may be null. None of them blocks, but for
/// `synchronize` and the two that allocate.
struct Driver {
  using SizeQuery = CUresult (*)(CUfunction, size_t index, size_t* offset, size_t* size);
  using NameQuery = CUresult (*)(const char** name, CUfunction);
  template <class Answer>
  using NodeQuery = CUresult (*)(CUgraphNode, Answer*);

  CUresult (*current_context)(CUcontext*);
  CUresult (*push_context)(CUcontext);
  CUresult (*pop_context)(CUcontext*);
  CUresult (*primary_state)(CUdevice, unsigned* flags, int* is_active);
  CUresult (*retain_primary)(CUcontext*, CUdevice);
  CUresult (*release_primary)(CUdevice);
  CUresult (*context_of_green)(CUcontext*, void* green);
  CUresult (*current_device)(CUdevice*);
  CUresult (*device_attribute)(int* value, int attribute, CUdevice);
  CUresult (*pointer_attribute)(void* value, CUpointer_attribute, CUdeviceptr);
  CUresult (*pointer_attributes)(unsigned count, CUpointer_attribute*, void** values, CUdeviceptr);
  CUresult (*device_pointer)(CUdeviceptr*, void* on_host, unsigned flags);
  CUresult (*is_capturing)(CUstream, CUstreamCaptureStatus*);
  CUresult (*exchange_capture_mode)(CUstreamCaptureMode*);
  CUresult (*create_event)(CUevent*, unsigned flags);
  CUresult (*record_event)(CUevent, CUstream);
  CUresult (*query_event)(CUevent);
  CUresult (*elapsed_time)(float* ms, CUevent from, CUevent to);
  CUresult (*launch_host_function)(CUstream, CUhostFn, void*);
  CUresult (*synchronize)(CUstream);
  CUresult (*query_stream)(CUstream);
  CUresult (*memory_info)(size_t* free, size_t* total);
  CUresult (*allocate)(CUdeviceptr*, size_t bytes);
  CUresult (*allocate_pinned)(void**, size_t bytes, unsigned flags);
  CUresult (*copy_rows)(const CUDA_MEMCPY2D*, CUstream);
  CUresult (*download)(void* to, CUdeviceptr from, size_t bytes, CUstream);
  CUresult (*fill_words)(CUdeviceptr, unsigned value, size_t count, CUstream);
  CUresult (*create_graph)(CUgraph*, unsigned flags);
  CUresult (*destroy_graph)(CUgraph);
  CUresult (*add_kernel_node)(CUgraphNode*, CUgraph, const CUgraphNode* after, size_t count,
                              const KernelNode*);
  CUresult (*graph_nodes)(CUgraph, CUgraphNode*, size_t* count);
  NodeQuery<int> node_type;
  NodeQuery<KernelNode> kernel_node;
  NodeQuery<CUDA_MEMCPY3D> copy_node;
  NodeQuery<CUDA_MEMSET_NODE_PARAMS> memset_node;
  NodeQuery<CUgraph> child_graph;
  NodeQuery<CUevent> recorded_event;
  NodeQuery<CUevent> awaited_event;
  SizeQuery function_parameter;
  SizeQuery kernel_parameter;
  NameQuery function_name;
  NameQuery kernel_name;

  AddressRange code;  ///< Where libcuda is.
};

/// Only once the program has loaded it.
const Driver& driver();

/// Null if the thread has none.
CUcontext current_context();

/// Whether the current context's device has this attribute.
bool device_has(int attribute);

/// Empty if the driver cannot say.
const char* name_from_driver(CUfunction handle);

std::vector<CUgraphNode> nodes_in(CUgraph graph);

template <class Answer>
std::optional<Answer> ask(Driver::NodeQuery<Answer> query, CUgraphNode node) {
  Answer answer{};
  if (query == nullptr || query(node, &answer) != CUDA_SUCCESS) return std::nullopt;
  return answer;
}

/// While this lasts, the thread's queries do not spoil another thread's capture.
class RelaxedCapture {
 public:
  RelaxedCapture() { driver().exchange_capture_mode(&mode_); }
  ~RelaxedCapture() { driver().exchange_capture_mode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  CUstreamCaptureMode mode_ = CU_STREAM_CAPTURE_MODE_RELAXED;
};

}  // namespace jx::inject
