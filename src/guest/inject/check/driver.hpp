#pragma once

#include <cuda.h>

#include "guest/guard/address_range.hpp"

namespace jx::inject {

/// The start of every version of CUDA_KERNEL_NODE_PARAMS, and what the second adds.
struct KernelNode {
  CUfunction function;
  unsigned extents[7];
  void** parameters;
  void** extra;
  CUfunction kernel;
  CUcontext context;
};

/// What `check` itself asks of the driver. The types are our own, since the driver may be newer
/// than our headers. Those that came after CUDA 10.2 may be null. None of them blocks, but for
/// `synchronize`.
struct Driver {
  using SizeQuery = CUresult (*)(CUfunction, size_t index, size_t* offset, size_t* size);
  using NameQuery = CUresult (*)(const char** name, CUfunction);
  template <class Answer>
  using NodeQuery = CUresult (*)(CUgraphNode, Answer*);

  CUresult (*current_device)(CUdevice*);
  CUresult (*device_attribute)(int* value, int attribute, CUdevice);
  CUresult (*pointer_attribute)(void* value, CUpointer_attribute, CUdeviceptr);
  CUresult (*device_pointer)(CUdeviceptr*, void* on_host, unsigned flags);
  CUresult (*is_capturing)(CUstream, CUstreamCaptureStatus*);
  CUresult (*exchange_capture_mode)(CUstreamCaptureMode*);
  CUresult (*create_event)(CUevent*, unsigned flags);
  CUresult (*record_event)(CUevent, CUstream);
  CUresult (*query_event)(CUevent);
  CUresult (*launch_host_function)(CUstream, CUhostFn, void*);
  CUresult (*synchronize)(CUstream);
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

}  // namespace jx::inject
