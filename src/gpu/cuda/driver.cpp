#include "gpu/cuda/driver.hpp"

#include "base/format.hpp"
#include "base/os/symbols.hpp"
#include "gpu/cuda/device.hpp"

namespace jx {

void* driver_symbol(const char* name) {
  void* symbol = find_symbol("libcuda.so.1", name);
  if (symbol == nullptr) throw Error(Exit::RunFailed, strf("the driver has no {}", name));
  return symbol;
}

void check_driver(CUresult code, const char* call) {
  if (code == CUDA_SUCCESS) return;
  const char* name = nullptr;
  reinterpret_cast<decltype(&cuGetErrorName)>(driver_symbol("cuGetErrorName"))(code, &name);
  throw Error(Exit::RunFailed,
              strf("{} returned {}", call, name != nullptr ? name : std::to_string(code)));
}

CUcontext current_context() {
  CUcontext context = nullptr;
  JX_DRIVER(cuCtxGetCurrent, &context);
  return context;
}

void make_current(CUcontext context) {
  JX_DRIVER(cuCtxSetCurrent, context);
}

CUcontext create_context() {
  // Every driver exports this form, though CUDA 13's header declares only a later one.
  using Create = CUresult (*)(CUcontext*, unsigned, CUdevice);
  CUdevice device = 0;
  JX_DRIVER(cuDeviceGet, &device, current_device());
  CUcontext context = nullptr;
  check_driver(
      reinterpret_cast<Create>(driver_symbol("cuCtxCreate_v2"))(&context, CU_CTX_MAP_HOST, device),
      "cuCtxCreate");
  return context;
}

}  // namespace jx
