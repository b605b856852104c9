// The fake libcuda.so.1. Where a real driver may wait or not, as in a free, this one waits.

#include <dlfcn.h>

#include <array>
#include <atomic>
#include <cstring>
#include <thread>
#include <utility>

#include "fake_cuda/tegra.hpp"

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
// NOLINTBEGIN(performance-no-int-to-ptr,readability-non-const-parameter)
namespace {

using fake::Memory;
using fake::Operation;

constexpr CUresult kOk = CUDA_SUCCESS;

char* pointer(CUdeviceptr address) {
  return reinterpret_cast<char*>(address);
}

CUresult allocate(void* made, std::size_t bytes, Memory kind) {
  *static_cast<void**>(made) = fake::allocate(bytes, kind);
  return kOk;
}

CUresult wait_for_device() {
  return fake::wait_for(fake::ends_of_device());
}

CUresult release(void* data) {
  const CUresult result = wait_for_device();
  fake::forget_memory(data);
  fake::tegra::forget_managed(data);
  return result;
}

/// An array is plain memory here, whose handle is its address.
CUresult copy(const CUDA_MEMCPY3D& box, CUstream stream, bool is_synchronous) {
  const char* from =
      box.srcArray != nullptr ? reinterpret_cast<char*>(box.srcArray) : pointer(box.srcDevice);
  char* to = pointer(box.dstDevice);
  Operation operation{
      Operation::Kind::Copy, [=] {
        const bool is_flat = box.Depth == 1 && box.Height == 1;
        std::string row(box.WidthInBytes, '\0');
        for (std::size_t i = 0; i < (is_flat ? 1 : box.Depth * box.Height); ++i) {
          const std::size_t z = i / box.Height;
          const std::size_t y = i % box.Height;
          fake::gpu_read(row.data(), from + (z * box.srcHeight + y) * box.srcPitch, row.size());
          fake::gpu_write(to + (z * box.dstHeight + y) * box.dstPitch, row.data(), row.size());
        }
      }};
  operation.copy = box;
  operation.from = fake::memory_at(from);
  operation.to = fake::memory_at(to);
  const bool is_on_device = operation.from == Memory::Device && operation.to == Memory::Device;
  const bool waits = (is_synchronous && !is_on_device) || operation.to == Memory::Pageable ||
                     operation.from == Memory::Pageable;
  const fake::Marker marker = fake::enqueue(stream, operation);
  return waits ? fake::wait_for({marker}) : kOk;
}

CUDA_MEMCPY3D flat(const void* to, const void* from, std::size_t bytes) {
  CUDA_MEMCPY3D box{};
  box.srcMemoryType = box.dstMemoryType = CU_MEMORYTYPE_UNIFIED;
  box.srcDevice = reinterpret_cast<CUdeviceptr>(from);
  box.dstDevice = reinterpret_cast<CUdeviceptr>(to);
  box.WidthInBytes = bytes;
  box.Height = box.Depth = 1;
  return box;
}

CUDA_MEMCPY3D rectangle(const CUDA_MEMCPY2D& given) {
  CUDA_MEMCPY3D box = flat(pointer(given.dstDevice), pointer(given.srcDevice), given.WidthInBytes);
  box.srcArray = given.srcArray;
  box.srcPitch = given.srcPitch;
  box.dstPitch = given.dstPitch;
  box.Height = given.Height;
  return box;
}

template <class Value>
CUresult fill(CUdeviceptr to, Value value, std::size_t count, CUstream stream = nullptr) {
  const std::size_t bytes = count * sizeof value;
  Operation operation{
      Operation::Kind::Memset,
      [=] { fake::gpu_write(pointer(to), std::vector<Value>(count, value).data(), bytes); }};
  operation.copy = flat(pointer(to), nullptr, bytes);
  operation.to = fake::memory_at(pointer(to));
  const fake::Marker marker = fake::enqueue(stream, operation);
  return operation.to == Memory::Device ? kOk : fake::wait_for({marker});
}

/// Takes a turn in the stream, for this long.
CUresult occupy(CUstream stream, int us, bool waits_first) {
  if (waits_first) fake::wait_for(fake::ends_of_stream(stream));
  fake::enqueue(stream, {Operation::Kind::Untimed,
                         [=] { std::this_thread::sleep_for(std::chrono::microseconds(us)); }});
  return kOk;
}

CUresult launch(CUfunction function, unsigned threads, CUstream stream, void** parameters) {
  const Operation kernel = fake::kernel_operation(function, parameters, static_cast<int>(threads));
  if (std::exchange(kernel.kernel->waits_to_load, false)) wait_for_device();
  const CUresult earlier_fault = fake::query({});
  fake::enqueue(stream, kernel);
  return earlier_fault;
}

/// The pool gives out again whatever was last freed, and all its blocks must be of one size.
std::atomic<CUdeviceptr> spare_block{0};

CUresult allocate_from_pool(CUdeviceptr* made, std::size_t bytes) {
  *made = spare_block.exchange(0);
  return *made != 0 ? kOk : allocate(made, bytes, Memory::Device);
}

CUresult allocate_managed(CUdeviceptr* made, std::size_t bytes, unsigned flags) {
  allocate(made, bytes, Memory::Managed);
  fake::tegra::add_managed(pointer(*made), bytes);
  fake::tegra::set_attached_to_host(pointer(*made), flags == CU_MEM_ATTACH_HOST);
  return kOk;
}

bool has_attribute(CUdevice_attribute which) {
  if (which == CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) return !fake::tegra::is_on();
  if (which == CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS ||
      which == CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES) {
    return std::getenv("FAKE_THOR") != nullptr;
  }
  return which != CU_DEVICE_ATTRIBUTE_INTEGRATED;
}

CUresult describe_pointer(unsigned count, const CUpointer_attribute* asked, void** answers,
                          CUdeviceptr address) {
  const Memory memory = fake::memory_at(pointer(address));
  const unsigned type = memory == Memory::Pinned ? CU_MEMORYTYPE_HOST : CU_MEMORYTYPE_DEVICE;
  for (unsigned i = 0; i < count; ++i) {
    const bool is_type = asked[i] == CU_POINTER_ATTRIBUTE_MEMORY_TYPE;
    const bool holds = is_type ? memory != Memory::Pageable : memory == Memory::Managed;
    *static_cast<unsigned*>(answers[i]) = holds ? (is_type ? type : 1) : 0;
  }
  return kOk;
}

std::atomic<int> context_users{0};
std::atomic<bool> is_detached{false};

/// Once a real driver has shut down, it no longer says whether it was ever started.
std::atomic<CUresult> state{CUDA_ERROR_NOT_INITIALIZED};
const int shuts_down = std::atexit([] { state = CUDA_ERROR_DEINITIALIZED; });

CUresult end_context() {
  wait_for_device();
  if (fake::listener().on_context_ending != nullptr) fake::listener().on_context_ending();
  return kOk;
}

fake::Marker& record_of(CUevent event) {
  return *reinterpret_cast<fake::Marker*>(event);
}

template <class Handle, class Object>
CUresult give(Handle* handle, Object* object) {
  *handle = reinterpret_cast<Handle>(object);
  return object != nullptr ? kOk : CUDA_ERROR_NOT_FOUND;
}

template <class Value, class Given>
CUresult answer(Value* value, Given given) {
  *value = static_cast<Value>(given);
  return kOk;
}

}  // namespace

extern "C" CUresult cuInit(unsigned /*flags*/) {
  if (const char* library = std::getenv("CUDA_INJECTION64_PATH"))
    reinterpret_cast<int (*)()>(::dlsym(::dlopen(library, RTLD_LAZY), "InitializeInjection"))();
  return state = kOk;
}

// clang-format off
FAKE(cuDriverGetVersion, (int* version), (version), return answer(version, CUDA_VERSION))
FAKE(cuDeviceGetCount, (int* count), (count), answer(count, 1); return state.load())
FAKE(cuDeviceGet, (CUdevice* device, int number), (device, number), return answer(device, number))
FAKE(cuCtxGetDevice, (CUdevice* device), (device), return answer(device, 0))
FAKE(cuDeviceGetName, (char* name, int size, CUdevice device), (name, size, device),
     std::strncpy(name, "Fake GPU", static_cast<std::size_t>(size)); return kOk)
FAKE(cuDeviceGetAttribute, (int* value, CUdevice_attribute which, CUdevice device), (value, which, device),
     return answer(value, has_attribute(which)))
FAKE(cuDevicePrimaryCtxRetain, (CUcontext* context, CUdevice device), (context, device), ++context_users; return give(context, fake::the_context()))
FAKE(cuDevicePrimaryCtxGetState, (CUdevice device, unsigned* flags, int* is_active), (device, flags, is_active), return answer(is_active, context_users > 0))
#undef cuDevicePrimaryCtxRelease
FAKE(cuDevicePrimaryCtxRelease, (CUdevice device), (device), return --context_users == 0 ? end_context() : kOk)
FAKE(cuCtxGetCurrent, (CUcontext* context), (context), return answer(context, is_detached ? nullptr : fake::the_context()))
FAKE(cuCtxDetach, (CUcontext context), (context), is_detached = --context_users == 0; return is_detached ? end_context() : kOk)
FAKE(cuCtxSetCurrent, (CUcontext context), (context), return kOk)
FAKE(cuDevicePrimaryCtxReset_v2, (CUdevice device), (device), return end_context())
extern "C" CUresult cuCtxSynchronize() { return fake::traced("cuCtxSynchronize", nullptr, wait_for_device); }

FAKE(cuMemAlloc_v2, (CUdeviceptr* made, size_t bytes), (made, bytes), return allocate(made, bytes, Memory::Device))
FAKE(cuMemHostAlloc, (void** made, size_t bytes, unsigned flags), (made, bytes, flags), return allocate(made, bytes, Memory::Pinned))
FAKE(cuMemAllocManaged, (CUdeviceptr* made, size_t bytes, unsigned flags), (made, bytes, flags), return allocate_managed(made, bytes, flags))
FAKE(cuArrayCreate_v2, (CUarray* made, const CUDA_ARRAY_DESCRIPTOR* shape), (made, shape), return allocate(made, shape->Width * shape->Height, Memory::Device))
FAKE(cuMemHostRegister_v2, (void* data, size_t bytes, unsigned flags), (data, bytes, flags), fake::register_memory(data, bytes, Memory::Pinned); return kOk)
FAKE(cuMemHostUnregister, (void* data), (data), return release(data))
FAKE(cuMemFreeHost, (void* data), (data), return release(data))
FAKE(cuMemFree_v2, (CUdeviceptr data), (data), return release(pointer(data)))
FAKE(cuMemGetInfo_v2, (size_t* free, size_t* total), (free, total),
     const char* given = std::getenv("FAKE_FREE_MIB"); *total = size_t{4096} << 20U; return answer(free, std::stoull(given != nullptr ? given : "2048") << 20U))
#if CUDA_VERSION >= 11020
FAKE_BOTH(cuMemAllocAsync, _ptsz, (CUdeviceptr* made, size_t bytes, CUstream s), (made, bytes, s), return allocate_from_pool(made, bytes))
FAKE_BOTH(cuMemFreeAsync, _ptsz, (CUdeviceptr data, CUstream s), (data, s), spare_block = data; return kOk)
#endif
FAKE(cuMemHostGetDevicePointer_v2, (CUdeviceptr* address, void* data, unsigned flags), (address, data, flags), return give(address, data))
FAKE(cuPointerGetAttribute, (void* type, CUpointer_attribute which, CUdeviceptr address), (type, which, address),
     return answer(static_cast<unsigned*>(type), fake::memory_at(pointer(address)) == Memory::Device ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST))
FAKE(cuPointerGetAttributes, (unsigned count, CUpointer_attribute* asked, void** answers, CUdeviceptr address), (count, asked, answers, address),
     return describe_pointer(count, asked, answers, address))

FAKE_BOTH(cuMemcpy, _ptds, (CUdeviceptr to, CUdeviceptr from, size_t bytes), (to, from, bytes), return copy(flat(pointer(to), pointer(from), bytes), nullptr, true))
FAKE_BOTH(cuMemcpyDtoH_v2, _ptds, (void* to, CUdeviceptr from, size_t bytes), (to, from, bytes), return copy(flat(to, pointer(from), bytes), nullptr, true))
FAKE_BOTH(cuMemcpyHtoD_v2, _ptds, (CUdeviceptr to, const void* from, size_t bytes), (to, from, bytes), return copy(flat(pointer(to), from, bytes), nullptr, true))
FAKE_BOTH(cuMemcpyAsync, _ptsz, (CUdeviceptr to, CUdeviceptr from, size_t bytes, CUstream s), (to, from, bytes, s), return copy(flat(pointer(to), pointer(from), bytes), s, false))
FAKE_BOTH(cuMemcpyDtoHAsync_v2, _ptsz, (void* to, CUdeviceptr from, size_t bytes, CUstream s), (to, from, bytes, s), return copy(flat(to, pointer(from), bytes), s, false))
FAKE_BOTH(cuMemcpyHtoDAsync_v2, _ptsz, (CUdeviceptr to, const void* from, size_t bytes, CUstream s), (to, from, bytes, s), return copy(flat(pointer(to), from, bytes), s, false))
FAKE_BOTH(cuMemcpy2DUnaligned_v2, _ptds, (const CUDA_MEMCPY2D* given), (given), return copy(rectangle(*given), nullptr, true))
FAKE_BOTH(cuMemcpy2DAsync_v2, _ptsz, (const CUDA_MEMCPY2D* given, CUstream s), (given, s), return copy(rectangle(*given), s, false))
FAKE_BOTH(cuMemcpy3DAsync_v2, _ptsz, (const CUDA_MEMCPY3D* given, CUstream s), (given, s), return copy(*given, s, false))
FAKE_BOTH(cuMemsetD8_v2, _ptds, (CUdeviceptr to, unsigned char value, size_t bytes), (to, value, bytes), return fill(to, value, bytes))
FAKE_BOTH(cuMemsetD8Async, _ptsz, (CUdeviceptr to, unsigned char value, size_t bytes, CUstream s), (to, value, bytes, s), return fill(to, value, bytes, s))
FAKE_BOTH(cuMemsetD32Async, _ptsz, (CUdeviceptr to, unsigned value, size_t count, CUstream s), (to, value, count, s), return fill(to, value, count, s))
FAKE_BOTH(cuMemPrefetchAsync_v2, _ptsz, (CUdeviceptr data, size_t bytes, CUmemLocation to, unsigned flags, CUstream s), (data, bytes, to, flags, s), return occupy(s, 1000, false))
FAKE_BOTH(cuStreamAttachMemAsync, _ptsz, (CUstream s, CUdeviceptr data, size_t bytes, unsigned flags), (s, data, bytes, flags),
          fake::tegra::set_attached_to_host(pointer(data), flags == CU_MEM_ATTACH_HOST); return occupy(s, 0, true))

FAKE(cuModuleLoadData, (CUmodule* module, const void* image), (module, image), give(module, fake::the_context()); return wait_for_device())
FAKE(cuModuleUnload, (CUmodule module), (module), return kOk)
FAKE(cuModuleGetFunction, (CUfunction* function, CUmodule module, const char* name), (function, module, name), return give(function, fake::kernel_named(name)))
FAKE_BOTH(cuLaunchKernel, _ptsz,
          (CUfunction function, unsigned x, unsigned y, unsigned z, unsigned bx, unsigned by, unsigned bz, unsigned shared, CUstream s, void** parameters, void** extra),
          (function, x, y, z, bx, by, bz, shared, s, parameters, extra), return launch(function, x * y * z * bx * by * bz, s, parameters))
FAKE_BOTH(cuLaunchHostFunc, _ptsz, (CUstream s, CUhostFn function, void* data), (s, function, data),
          fake::enqueue(s, {Operation::Kind::Untimed, [=] { function(data); }}); return kOk)
FAKE(cuFuncGetName, (const char** name, CUfunction function), (name, function), return answer(name, reinterpret_cast<fake::Kernel*>(function)->name.c_str()))
FAKE(cuFuncGetParamInfo, (CUfunction function, size_t index, size_t* offset, size_t* size), (function, index, offset, size),
     const auto& sizes = reinterpret_cast<fake::Kernel*>(function)->parameter_sizes;
     return index < sizes.size() ? answer(size, sizes[index]) : CUDA_ERROR_INVALID_VALUE)
FAKE(cuKernelGetParamInfo, (CUkernel kernel, size_t index, size_t* offset, size_t* size), (kernel, index, offset, size), return CUDA_ERROR_INVALID_HANDLE)

FAKE(cuStreamCreate, (CUstream* made, unsigned flags), (made, flags), return give(made, fake::new_stream(flags != CU_STREAM_NON_BLOCKING)))
FAKE(cuStreamDestroy_v2, (CUstream s), (s), return kOk)
FAKE_BOTH(cuStreamSynchronize, _ptsz, (CUstream s), (s), return fake::wait_for(fake::ends_of_stream(s)))
FAKE_BOTH(cuStreamQuery, _ptsz, (CUstream s), (s), return fake::query(fake::ends_of_stream(s)))
FAKE(cuEventCreate, (CUevent* made, unsigned flags), (made, flags), return give(made, new fake::Marker))
FAKE_BOTH(cuEventRecord, _ptsz, (CUevent event, CUstream s), (event, s), std::atomic_store(&record_of(event), fake::enqueue(s, {})); return kOk)
FAKE_BOTH(cuStreamWaitEvent, _ptsz, (CUstream s, CUevent event, unsigned flags), (s, event, flags),
          Operation wait; wait.after = {std::atomic_load(&record_of(event))}; fake::enqueue(s, wait); return kOk)
FAKE(cuEventSynchronize, (CUevent event), (event), return fake::wait_for({std::atomic_load(&record_of(event))}))
FAKE(cuEventQuery, (CUevent event), (event), return fake::query({std::atomic_load(&record_of(event))}))
// A test can hold up the reading of an event.
static std::atomic<void (*)(void*)> before_reading{nullptr};
extern "C" void fake_call_before_reading(void (*function)(void*)) { before_reading = function; }

#undef cuEventElapsedTime
extern "C" CUresult cuEventElapsedTime(float* ms, CUevent start, CUevent end) {
  if (const auto function = before_reading.exchange(nullptr)) function(nullptr);
  const std::array<void*, 3> given = {ms, start, end};
  return fake::traced("cuEventElapsedTime", &given, [&] {
    const CUresult result = fake::query({record_of(start), record_of(end)});
    if (result == kOk) *ms = static_cast<float>(static_cast<std::int64_t>(record_of(end)->ended_ns - record_of(start)->ended_ns)) / 1e6F;
    return result;
  });
}

// No real driver has this one.
extern "C" CUresult cuStreamWaitInAFutureWay(CUstream s, double share, double* given) {
  return fake::traced("cuStreamWaitInAFutureWay", nullptr, [&] { *given = share; return fake::wait_for(fake::ends_of_stream(s)); });
}

// A real driver gives out its own addresses, and does not ask the loader.
extern "C" CUresult cuGetProcAddress_v2(const char* name, void** found, int /*version*/, cuuint64_t flags, CUdriverProcAddressQueryResult* /*status*/) {
  const auto is = [&](const char* known) { return std::strcmp(name, known) == 0; };
  const bool per_thread = flags == CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM;
  if (is("cuGetProcAddress")) return give(found, cuGetProcAddress_v2);
  if (is("cuLaunchKernel")) return give(found, per_thread ? cuLaunchKernel_ptsz : cuLaunchKernel);
  if (is("cuStreamSynchronize")) return give(found, per_thread ? cuStreamSynchronize_ptsz : cuStreamSynchronize);
  if (is("cuDeviceGetCount")) return give(found, cuDeviceGetCount);
  return is("cuCtxSynchronize") ? give(found, wait_for_device) : CUDA_ERROR_NOT_FOUND;  // That one is not exported.
}

FAKE(cuGraphicsMapResources, (unsigned count, CUgraphicsResource* all, CUstream s), (count, all, s), return occupy(s, 0, true))
FAKE(cuGraphicsUnregisterResource, (CUgraphicsResource resource), (resource), return wait_for_device())
FAKE(cuWaitExternalSemaphoresAsync, (const CUexternalSemaphore* all, const CUDA_EXTERNAL_SEMAPHORE_WAIT_PARAMS* how, unsigned count, CUstream s),
     (all, how, count, s), return occupy(s, 3000, true))
// CUPTI has no structures for EGL's functions.
extern "C" CUresult cuGraphicsEGLRegisterImage(CUgraphicsResource* made, void* /*image*/, unsigned /*flags*/) {
  return fake::traced("cuGraphicsEGLRegisterImage", nullptr, [&] { give(made, new int); return wait_for_device(); });
}
extern "C" CUresult cuGraphicsResourceGetMappedEglFrame(void* frame, CUgraphicsResource resource, unsigned /*index*/, unsigned /*level*/) {
  const std::array<void*, 2> given = {frame, resource};
  return fake::traced("cuGraphicsResourceGetMappedEglFrame", &given, [&] {
    constexpr std::size_t kPlaneCount = 10;  // CUeglFrame's, in words. The type is then 0, for arrays.
    static_cast<unsigned*>(frame)[kPlaneCount] = 1;
    return allocate(frame, 4096, Memory::Device);
  });
}
// clang-format on
// NOLINTEND(performance-no-int-to-ptr,readability-non-const-parameter)
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)

/// Holds a stream as a DLA's task does: no call that we know puts it there, and nothing times it.
extern "C" void fakeDlaSubmit(CUstream stream, int us) {  // NOLINT(readability-identifier-naming)
  fake::traced("fakeDlaSubmit", nullptr, [&] {
    fake::enqueue(stream, {Operation::Kind::Untimed,
                           [=] { std::this_thread::sleep_for(std::chrono::microseconds(us)); }});
    return kOk;
  });
}
