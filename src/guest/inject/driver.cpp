#include "guest/inject/driver.hpp"

#include <dlfcn.h>

#include <type_traits>

#include "guest/inject/loaded_library.hpp"
#include "guest/inject/way_in.hpp"

namespace jx::inject {
namespace {

JX_SELDOM Driver load_driver() {
  void* library = ::dlopen("libcuda.so.1", RTLD_LAZY);
  Driver found{};
  const auto find = [&](auto& function, const char* name) {
    function = reinterpret_cast<std::decay_t<decltype(function)>>(
        way_in().past_stand_in(::dlsym(library, name)));
  };
  find(found.current_context, "cuCtxGetCurrent");
  find(found.push_context, "cuCtxPushCurrent_v2");
  find(found.pop_context, "cuCtxPopCurrent_v2");
  find(found.primary_state, "cuDevicePrimaryCtxGetState");
  find(found.retain_primary, "cuDevicePrimaryCtxRetain");
  find(found.release_primary, "cuDevicePrimaryCtxRelease");
  find(found.context_of_green, "cuCtxFromGreenCtx");
  find(found.current_device, "cuCtxGetDevice");
  find(found.device_attribute, "cuDeviceGetAttribute");
  find(found.pointer_attribute, "cuPointerGetAttribute");
  find(found.pointer_attributes, "cuPointerGetAttributes");
  find(found.device_pointer, "cuMemHostGetDevicePointer_v2");
  find(found.is_capturing, "cuStreamIsCapturing");
  find(found.exchange_capture_mode, "cuThreadExchangeStreamCaptureMode");
  find(found.create_event, "cuEventCreate");
  find(found.record_event, "cuEventRecord");
  find(found.query_event, "cuEventQuery");
  find(found.elapsed_time, "cuEventElapsedTime");
  find(found.launch_host_function, "cuLaunchHostFunc");
  find(found.synchronize, "cuStreamSynchronize");
  find(found.query_stream, "cuStreamQuery");
  find(found.memory_info, "cuMemGetInfo_v2");
  find(found.allocate, "cuMemAlloc_v2");
  find(found.allocate_pinned, "cuMemHostAlloc");
  find(found.copy_rows, "cuMemcpy2DAsync_v2");
  find(found.download, "cuMemcpyDtoHAsync_v2");
  find(found.fill_words, "cuMemsetD32Async");
  find(found.create_graph, "cuGraphCreate");
  find(found.destroy_graph, "cuGraphDestroy");
  find(found.add_kernel_node, "cuGraphAddKernelNode_v2");
  if (found.add_kernel_node == nullptr) find(found.add_kernel_node, "cuGraphAddKernelNode");
  find(found.graph_nodes, "cuGraphGetNodes");
  find(found.node_type, "cuGraphNodeGetType");
  find(found.kernel_node, "cuGraphKernelNodeGetParams_v2");
  if (found.kernel_node == nullptr) find(found.kernel_node, "cuGraphKernelNodeGetParams");
  find(found.copy_node, "cuGraphMemcpyNodeGetParams");
  find(found.memset_node, "cuGraphMemsetNodeGetParams");
  find(found.child_graph, "cuGraphChildGraphNodeGetGraph");
  find(found.recorded_event, "cuGraphEventRecordNodeGetEvent");
  find(found.awaited_event, "cuGraphEventWaitNodeGetEvent");
  find(found.function_parameter, "cuFuncGetParamInfo");
  find(found.kernel_parameter, "cuKernelGetParamInfo");
  find(found.function_name, "cuFuncGetName");
  find(found.kernel_name, "cuKernelGetName");
  for (const LoadedLibrary& loaded : LoadedLibrary::all_named("libcuda.so")) {
    if (found.code.empty())
      found.code = loaded.segment_around(reinterpret_cast<Address>(found.synchronize));
  }
  return found;
}

}  // namespace

const Driver& driver() {
  static const Driver loaded = load_driver();
  return loaded;
}

CUcontext current_context() {
  CUcontext context = nullptr;
  driver().current_context(&context);
  return context;
}

bool device_has(int attribute) {
  CUdevice device = 0;
  int value = 0;
  driver().current_device(&device);
  driver().device_attribute(&value, attribute, device);
  return value != 0;
}

const char* name_from_driver(CUfunction handle) {
  const char* name = nullptr;
  for (const Driver::NameQuery query : {driver().function_name, driver().kernel_name}) {
    if (query != nullptr && query(&name, handle) == CUDA_SUCCESS) return name;
  }
  return "";
}

std::vector<CUgraphNode> nodes_in(CUgraph graph) {
  std::size_t count = 0;
  driver().graph_nodes(graph, nullptr, &count);
  std::vector<CUgraphNode> nodes(count);
  if (count > 0) driver().graph_nodes(graph, nodes.data(), &count);
  return nodes;
}

}  // namespace jx::inject
