#include "guest/inject/check/driver.hpp"

#include <dlfcn.h>
#include <link.h>

#include <type_traits>

namespace jx::inject {
namespace {

AddressRange segment_around(Address inside) {
  AddressRange range{inside, inside};
  ::dl_iterate_phdr(
      [](dl_phdr_info* module, std::size_t /*size*/, void* found) {
        AddressRange& wanted = *static_cast<AddressRange*>(found);
        for (int i = 0; i < module->dlpi_phnum; ++i) {
          const auto& header = module->dlpi_phdr[i];
          const auto segment = AddressRange::of(module->dlpi_addr + header.p_vaddr, header.p_memsz);
          if (header.p_type != PT_LOAD || !segment.contains(wanted.begin)) continue;
          wanted = segment;
          return 1;
        }
        return 0;
      },
      &range);
  return range;
}

Driver load_driver() {
  void* library = ::dlopen("libcuda.so.1", RTLD_LAZY);
  Driver found{};
  const auto find = [&](auto& function, const char* name) {
    function = reinterpret_cast<std::decay_t<decltype(function)>>(::dlsym(library, name));
  };
  find(found.current_device, "cuCtxGetDevice");
  find(found.device_attribute, "cuDeviceGetAttribute");
  find(found.pointer_attribute, "cuPointerGetAttribute");
  find(found.device_pointer, "cuMemHostGetDevicePointer_v2");
  find(found.is_capturing, "cuStreamIsCapturing");
  find(found.exchange_capture_mode, "cuThreadExchangeStreamCaptureMode");
  find(found.create_event, "cuEventCreate");
  find(found.record_event, "cuEventRecord");
  find(found.query_event, "cuEventQuery");
  find(found.launch_host_function, "cuLaunchHostFunc");
  find(found.synchronize, "cuStreamSynchronize");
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
  found.code = segment_around(reinterpret_cast<Address>(found.synchronize));
  return found;
}

}  // namespace

const Driver& driver() {
  static const Driver loaded = load_driver();
  return loaded;
}

}  // namespace jx::inject
