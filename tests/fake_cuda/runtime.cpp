// The fake libcudart. The real one starts only on a real driver, so this one makes the driver's
// calls that it would.

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <map>
#include <string>
#include <tuple>

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
// NOLINTBEGIN(bugprone-reserved-identifier,bugprone-macro-parentheses)
namespace {

thread_local bool per_thread = false;
thread_local std::tuple<dim3, dim3, std::size_t, cudaStream_t> configuration;

std::map<const void*, std::pair<std::string, CUfunction>>& kernels() {
  static auto* const instance = new std::map<const void*, std::pair<std::string, CUfunction>>;
  return *instance;
}

/// Finds the kernels when the program first uses CUDA.
void start() {
  [[maybe_unused]] static const bool started = [] {
    CUcontext context = nullptr;
    cuInit(0);
    cuDevicePrimaryCtxRetain(&context, 0);
    for (auto& kernel : kernels())
      cuModuleGetFunction(&kernel.second.second, nullptr, kernel.second.first.c_str());
    return true;
  }();
}

CUdeviceptr address(const void* data) {
  return reinterpret_cast<CUdeviceptr>(data);
}

CUDA_MEMCPY2D rows_of(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                      size_t rows) {
  return {0,     0,   CU_MEMORYTYPE_UNIFIED, nullptr, address(from), nullptr, from_pitch,
          0,     0,   CU_MEMORYTYPE_UNIFIED, nullptr, address(to),   nullptr, to_pitch,
          width, rows};
}

CUDA_MEMCPY3D box_of(const cudaMemcpy3DParms& given) {
  CUDA_MEMCPY3D box{};
  box.srcMemoryType = box.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  std::tie(box.srcDevice, box.srcPitch, box.srcHeight) =
      std::make_tuple(address(given.srcPtr.ptr), given.srcPtr.pitch, given.srcPtr.ysize);
  std::tie(box.dstDevice, box.dstPitch, box.dstHeight) =
      std::make_tuple(address(given.dstPtr.ptr), given.dstPtr.pitch, given.dstPtr.ysize);
  std::tie(box.WidthInBytes, box.Height, box.Depth) =
      std::tie(given.extent.width, given.extent.height, given.extent.depth);
  return box;
}

}  // namespace

#define RUNTIME_FORM(name, is_per_thread, parameters, ...)   \
  extern "C" cudaError_t name parameters {                   \
    start();                                                 \
    per_thread = is_per_thread;                              \
    return static_cast<cudaError_t>([&] { __VA_ARGS__; }()); \
  }
#define RUNTIME(name, ...) RUNTIME_FORM(name, false, __VA_ARGS__)
#define RUNTIME_BOTH(name, suffix, ...) \
  RUNTIME(name, __VA_ARGS__) RUNTIME_FORM(name##suffix, true, __VA_ARGS__)

/// Declares a driver function's other form, and a function that chooses between the two.
#define EITHER_FORM(name, suffix)            \
  extern "C" decltype(name) name##suffix;    \
  static auto either_##name() {              \
    return per_thread ? name##suffix : name; \
  }

// clang-format off
EITHER_FORM(cuMemcpy, _ptds) EITHER_FORM(cuMemcpyDtoH_v2, _ptds) EITHER_FORM(cuMemcpyHtoD_v2, _ptds)
EITHER_FORM(cuMemcpyAsync, _ptsz) EITHER_FORM(cuMemcpyDtoHAsync_v2, _ptsz) EITHER_FORM(cuMemcpyHtoDAsync_v2, _ptsz)
EITHER_FORM(cuMemcpy2DUnaligned_v2, _ptds) EITHER_FORM(cuMemcpy2DAsync_v2, _ptsz) EITHER_FORM(cuMemcpy3DAsync_v2, _ptsz)
EITHER_FORM(cuMemsetD8_v2, _ptds) EITHER_FORM(cuMemPrefetchAsync_v2, _ptsz) EITHER_FORM(cuStreamAttachMemAsync, _ptsz)
EITHER_FORM(cuLaunchKernel, _ptsz) EITHER_FORM(cuLaunchHostFunc, _ptsz) EITHER_FORM(cuGraphLaunch, _ptsz)
EITHER_FORM(cuStreamSynchronize, _ptsz) EITHER_FORM(cuStreamQuery, _ptsz) EITHER_FORM(cuStreamWaitEvent, _ptsz)
EITHER_FORM(cuEventRecord, _ptsz) EITHER_FORM(cuStreamBeginCapture_v2, _ptsz) EITHER_FORM(cuStreamEndCapture, _ptsz)
EITHER_FORM(cuMemsetD8Async, _ptsz)
#undef cuEventElapsedTime
// NOLINTNEXTLINE(readability-redundant-declaration): only CUDA 13's header hides this form
extern "C" CUresult cuEventElapsedTime(float* ms, CUevent start, CUevent end);

// What nvcc's own code calls.
extern "C" void** __cudaRegisterFatBinary(void* binary) { return static_cast<void**>(binary); }
extern "C" void __cudaRegisterFatBinaryEnd(void** /*binary*/) {}
extern "C" void __cudaUnregisterFatBinary(void** /*binary*/) {}
extern "C" void __cudaRegisterVar(void** /*binary*/) {}
extern "C" char __cudaInitModule(void** /*binary*/) { return 1; }
extern "C" void __cudaRegisterFunction(void** /*binary*/, const void* on_host, const char* name) { kernels()[on_host] = {name, nullptr}; }
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared, cudaStream_t s) { configuration = {grid, block, shared, s}; return 0; }
RUNTIME(__cudaPopCallConfiguration, (dim3* grid, dim3* block, size_t* shared, cudaStream_t* s), std::tie(*grid, *block, *shared, *s) = configuration; return 0)
RUNTIME(__cudaGetKernel, (const void** kernel, const void* on_host), *kernel = on_host; return 0)
#define LAUNCH (const void* kernel, dim3 g, dim3 b, void** given, size_t /*shared*/, cudaStream_t s), \
  return either_cuLaunchKernel()(kernels().at(kernel).second, g.x, g.y, g.z, b.x, b.y, b.z, 0, s, given, nullptr)
RUNTIME_BOTH(__cudaLaunchKernel, _ptsz, LAUNCH)
RUNTIME_BOTH(cudaLaunchKernel, _ptsz, LAUNCH)

extern "C" cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) { return {x, y, z, w, kind}; }
RUNTIME(cudaGetLastError, (), return 0)
RUNTIME(cudaSetDeviceFlags, (unsigned /*flags*/), return 0)
RUNTIME(cudaDeviceGetAttribute, (int* value, cudaDeviceAttr which, int device), return cuDeviceGetAttribute(value, static_cast<CUdevice_attribute>(which), device))
RUNTIME(cudaDeviceSynchronize, (), return cuCtxSynchronize())
RUNTIME(cudaDeviceReset, (), return cuDevicePrimaryCtxReset(0))

RUNTIME(cudaMalloc, (void** made, size_t bytes), return cuMemAlloc(reinterpret_cast<CUdeviceptr*>(made), bytes))
RUNTIME(cudaMallocManaged, (void** made, size_t bytes, unsigned flags), return cuMemAllocManaged(reinterpret_cast<CUdeviceptr*>(made), bytes, flags))
RUNTIME(cudaHostAlloc, (void** made, size_t bytes, unsigned flags), return cuMemHostAlloc(made, bytes, flags))
RUNTIME(cudaMallocHost, (void** made, size_t bytes), return cuMemHostAlloc(made, bytes, 0))
RUNTIME(cudaMallocArray, (cudaArray_t* made, const cudaChannelFormatDesc* /*format*/, size_t width, size_t height, unsigned /*flags*/),
        const CUDA_ARRAY_DESCRIPTOR shape{width, height, CU_AD_FORMAT_UNSIGNED_INT8, 1}; return cuArrayCreate(reinterpret_cast<CUarray*>(made), &shape))
RUNTIME(cudaHostRegister, (void* data, size_t bytes, unsigned flags), return cuMemHostRegister(data, bytes, flags))
RUNTIME(cudaHostUnregister, (void* data), return cuMemHostUnregister(data))
RUNTIME(cudaFree, (void* data), return cuMemFree(address(data)))
RUNTIME(cudaFreeHost, (void* data), return cuMemFreeHost(data))

RUNTIME_BOTH(cudaMemcpy, _ptds, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind),
             return kind == cudaMemcpyDeviceToHost   ? either_cuMemcpyDtoH_v2()(to, address(from), bytes)
                    : kind == cudaMemcpyHostToDevice ? either_cuMemcpyHtoD_v2()(address(to), from, bytes)
                                                     : either_cuMemcpy()(address(to), address(from), bytes))
RUNTIME_BOTH(cudaMemcpyAsync, _ptsz, (void* to, const void* from, size_t bytes, cudaMemcpyKind kind, cudaStream_t s),
             return kind == cudaMemcpyDeviceToHost   ? either_cuMemcpyDtoHAsync_v2()(to, address(from), bytes, s)
                    : kind == cudaMemcpyHostToDevice ? either_cuMemcpyHtoDAsync_v2()(address(to), from, bytes, s)
                                                     : either_cuMemcpyAsync()(address(to), address(from), bytes, s))
RUNTIME_BOTH(cudaMemcpy2D, _ptds, (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows, cudaMemcpyKind /*kind*/),
             const CUDA_MEMCPY2D copy = rows_of(to, to_pitch, from, from_pitch, width, rows); return either_cuMemcpy2DUnaligned_v2()(&copy))
RUNTIME_BOTH(cudaMemcpy2DAsync, _ptsz, (void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows, cudaMemcpyKind /*kind*/, cudaStream_t s),
             const CUDA_MEMCPY2D copy = rows_of(to, to_pitch, from, from_pitch, width, rows); return either_cuMemcpy2DAsync_v2()(&copy, s))
RUNTIME_BOTH(cudaMemcpy2DFromArray, _ptds, (void* to, size_t pitch, cudaArray_const_t from, size_t /*x*/, size_t /*y*/, size_t width, size_t rows, cudaMemcpyKind /*kind*/),
             CUDA_MEMCPY2D copy = rows_of(to, pitch, nullptr, width, width, rows); copy.srcMemoryType = CU_MEMORYTYPE_ARRAY;
             copy.srcArray = reinterpret_cast<CUarray>(const_cast<cudaArray_t>(from)); return either_cuMemcpy2DUnaligned_v2()(&copy))
RUNTIME_BOTH(cudaMemcpy3DAsync, _ptsz, (const cudaMemcpy3DParms* given, cudaStream_t s), const CUDA_MEMCPY3D box = box_of(*given); return either_cuMemcpy3DAsync_v2()(&box, s))
RUNTIME_BOTH(cudaMemset, _ptds, (void* to, int value, size_t bytes), return either_cuMemsetD8_v2()(address(to), static_cast<unsigned char>(value), bytes))
RUNTIME_BOTH(cudaMemsetAsync, _ptsz, (void* to, int value, size_t bytes, cudaStream_t s), return either_cuMemsetD8Async()(address(to), static_cast<unsigned char>(value), bytes, s))
#if CUDA_VERSION >= 11020
RUNTIME(cudaMallocAsync, (void** made, size_t bytes, cudaStream_t s), return cuMemAllocAsync(reinterpret_cast<CUdeviceptr*>(made), bytes, s))
RUNTIME(cudaFreeAsync, (void* data, cudaStream_t s), return cuMemFreeAsync(address(data), s))
#endif
RUNTIME_BOTH(cudaStreamAttachMemAsync, _ptsz, (cudaStream_t s, void* data, size_t bytes, unsigned flags), return either_cuStreamAttachMemAsync()(s, address(data), bytes, flags))
#if CUDA_VERSION >= 13000
RUNTIME_BOTH(cudaMemPrefetchAsync, _ptsz, (const void* data, size_t bytes, cudaMemLocation to, unsigned flags, cudaStream_t s),
             return either_cuMemPrefetchAsync_v2()(address(data), bytes, {static_cast<CUmemLocationType>(to.type), to.id}, flags, s))
#else
RUNTIME_BOTH(cudaMemPrefetchAsync, _ptsz, (const void* data, size_t bytes, int to, cudaStream_t s),
             return either_cuMemPrefetchAsync_v2()(address(data), bytes, {to < 0 ? CU_MEM_LOCATION_TYPE_HOST : CU_MEM_LOCATION_TYPE_DEVICE, 0}, 0, s))
#endif

RUNTIME(cudaStreamCreateWithFlags, (cudaStream_t* made, unsigned flags), return cuStreamCreate(made, flags))
RUNTIME(cudaStreamDestroy, (cudaStream_t s), return cuStreamDestroy(s))
RUNTIME_BOTH(cudaStreamSynchronize, _ptsz, (cudaStream_t s), return either_cuStreamSynchronize()(s))
RUNTIME_BOTH(cudaStreamQuery, _ptsz, (cudaStream_t s), return either_cuStreamQuery()(s))
RUNTIME_BOTH(cudaStreamWaitEvent, _ptsz, (cudaStream_t s, cudaEvent_t event, unsigned flags), return either_cuStreamWaitEvent()(s, event, flags))
RUNTIME_BOTH(cudaLaunchHostFunc, _ptsz, (cudaStream_t s, cudaHostFn_t function, void* data), return either_cuLaunchHostFunc()(s, function, data))
RUNTIME(cudaEventCreate, (cudaEvent_t* made), return cuEventCreate(made, 0))
RUNTIME(cudaEventCreateWithFlags, (cudaEvent_t* made, unsigned flags), return cuEventCreate(made, flags))
RUNTIME_BOTH(cudaEventRecord, _ptsz, (cudaEvent_t event, cudaStream_t s), return either_cuEventRecord()(event, s))
RUNTIME(cudaEventSynchronize, (cudaEvent_t event), return cuEventSynchronize(event))
RUNTIME(cudaEventQuery, (cudaEvent_t event), return cuEventQuery(event))
RUNTIME(cudaEventElapsedTime, (float* ms, cudaEvent_t first, cudaEvent_t last), return cuEventElapsedTime(ms, first, last))

RUNTIME_BOTH(cudaStreamBeginCapture, _ptsz, (cudaStream_t s, cudaStreamCaptureMode /*mode*/), return either_cuStreamBeginCapture_v2()(s, CU_STREAM_CAPTURE_MODE_GLOBAL))
RUNTIME_BOTH(cudaStreamEndCapture, _ptsz, (cudaStream_t s, cudaGraph_t* made), return either_cuStreamEndCapture()(s, made))
RUNTIME(cudaGraphInstantiate, (cudaGraphExec_t* made, cudaGraph_t graph, unsigned long long flags), return cuGraphInstantiateWithFlags(made, graph, flags))
RUNTIME(cudaGraphExecDestroy, (cudaGraphExec_t graph), return cuGraphExecDestroy(graph))
RUNTIME_BOTH(cudaGraphLaunch, _ptsz, (cudaGraphExec_t graph, cudaStream_t s), return either_cuGraphLaunch()(graph, s))
RUNTIME(cudaGraphGetNodes, (cudaGraph_t graph, cudaGraphNode_t* nodes, size_t* count), return cuGraphGetNodes(graph, nodes, count))
RUNTIME(cudaGraphExecKernelNodeSetParams, (cudaGraphExec_t graph, cudaGraphNode_t node, const cudaKernelNodeParams* given),
        CUDA_KERNEL_NODE_PARAMS to{}; to.func = kernels().at(given->func).second; to.kernelParams = given->kernelParams;
        return cuGraphExecKernelNodeSetParams(graph, node, &to))
// clang-format on
// NOLINTEND(bugprone-reserved-identifier,bugprone-macro-parentheses)
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
