#include "guest/inject/driver_calls.hpp"

#include <cupti.h>

#include <map>

namespace jx::inject {
namespace {

using Role = DriverCall::Role;

std::uint64_t number_of(const void* handle) {
  return reinterpret_cast<std::uintptr_t>(handle);
}

template <class Parameters>
void on_stream(const void* parameters, ApiCall& call) {
  call.stream = number_of(static_cast<const Parameters*>(parameters)->hStream);
}

template <class Parameters>
void on_event(const void* parameters, ApiCall& call) {
  call.event = number_of(static_cast<const Parameters*>(parameters)->hEvent);
}

template <class Parameters>
void on_both(const void* parameters, ApiCall& call) {
  on_stream<Parameters>(parameters, call);
  on_event<Parameters>(parameters, call);
}

/// Both ways to create a stream start with these parameters.
void new_stream(const void* parameters, ApiCall& call) {
  const auto& created = *static_cast<const cuStreamCreate_params*>(parameters);
  if (call.result == CUDA_SUCCESS) call.stream = number_of(*created.phStream);
  if ((created.Flags & CU_STREAM_NON_BLOCKING) != 0) call.flags |= api_flag::kNonBlocking;
}

/// Declared here, since a driver may be newer than the toolkit that we were built with.
void launch_with_config(const void* parameters, ApiCall& call) {
  struct Config {
    unsigned extents[7];
    CUstream stream;
  };
#if CUDA_VERSION >= 11080
  static_assert(offsetof(Config, stream) == offsetof(CUlaunchConfig, hStream));
#endif
  const Config* config = *static_cast<const Config* const*>(parameters);
  if (config != nullptr) call.stream = number_of(config->stream);
}

// clang-format off
#define JX_ON_STREAM(kind, name, version) \
  {#name, {ApiKind::kind, 0, Role::Plain, on_stream<name##version##_params>}}

std::map<std::string, DriverCall> known_calls() {
  std::map<std::string, DriverCall> calls = {
      JX_ON_STREAM(Launch, cuLaunchKernel, ),
      JX_ON_STREAM(Launch, cuLaunchCooperativeKernel, ),
      {"cuLaunchKernelEx", {ApiKind::Launch, 0, Role::Plain, launch_with_config}},
      JX_ON_STREAM(GraphLaunch, cuGraphLaunch, ),
      JX_ON_STREAM(Untimed, cuLaunchHostFunc, ),
      JX_ON_STREAM(Untimed, cuStreamAddCallback, ),
      JX_ON_STREAM(Untimed, cuMemPrefetchAsync, ),
      JX_ON_STREAM(Copy, cuMemcpyAsync, ),
      JX_ON_STREAM(Copy, cuMemcpyPeerAsync, ),
      JX_ON_STREAM(Copy, cuMemcpy3DPeerAsync, ),
      JX_ON_STREAM(Copy, cuMemcpyHtoDAsync, _v2),
      JX_ON_STREAM(Copy, cuMemcpyDtoHAsync, _v2),
      JX_ON_STREAM(Copy, cuMemcpyDtoDAsync, _v2),
      JX_ON_STREAM(Copy, cuMemcpyHtoAAsync, _v2),
      JX_ON_STREAM(Copy, cuMemcpyAtoHAsync, _v2),
      JX_ON_STREAM(Copy, cuMemcpy2DAsync, _v2),
      JX_ON_STREAM(Copy, cuMemcpy3DAsync, _v2),
      JX_ON_STREAM(Memset, cuMemsetD8Async, ),
      JX_ON_STREAM(Memset, cuMemsetD16Async, ),
      JX_ON_STREAM(Memset, cuMemsetD32Async, ),
      JX_ON_STREAM(Memset, cuMemsetD2D8Async, ),
      JX_ON_STREAM(Memset, cuMemsetD2D16Async, ),
      JX_ON_STREAM(Memset, cuMemsetD2D32Async, ),
      JX_ON_STREAM(SyncStream, cuStreamSynchronize, ),
#if CUDA_VERSION >= 12020
      JX_ON_STREAM(Untimed, cuMemPrefetchAsync_v2, ),
#endif
#if CUDA_VERSION >= 13000
      JX_ON_STREAM(Copy, cuMemcpyBatchAsync_v2, ),
      JX_ON_STREAM(Copy, cuMemcpy3DBatchAsync_v2, ),
#endif
      {"cuEventRecord", {ApiKind::RecordEvent, 0, Role::Plain, on_both<cuEventRecord_params>}},
      {"cuEventRecordWithFlags", {ApiKind::RecordEvent, 0, Role::Plain, on_both<cuEventRecord_params>}},
      {"cuStreamWaitEvent", {ApiKind::WaitEvent, 0, Role::Plain, on_both<cuStreamWaitEvent_params>}},
      {"cuStreamQuery", {ApiKind::SyncStream, api_flag::kPolled, Role::Query, on_stream<cuStreamQuery_params>}},
      {"cuEventQuery", {ApiKind::SyncEvent, api_flag::kPolled, Role::Query, on_event<cuEventQuery_params>}},
      {"cuEventSynchronize", {ApiKind::SyncEvent, 0, Role::Plain, on_event<cuEventSynchronize_params>}},
      {"cuCtxSynchronize", {ApiKind::SyncDevice}},
      {"cuStreamCreate", {ApiKind::CreateStream, 0, Role::Plain, new_stream}},
      {"cuStreamCreateWithPriority", {ApiKind::CreateStream, 0, Role::Plain, new_stream}},
      {"cuStreamBeginCapture", {ApiKind::Untimed, 0, Role::BeginCapture}},
      {"cuStreamBeginCaptureToGraph", {ApiKind::Untimed, 0, Role::BeginCapture}},
      {"cuStreamEndCapture", {ApiKind::Untimed, 0, Role::EndCapture}}};
  // clang-format on
  const auto add = [&](ApiKind kind, std::uint32_t flags,
                       std::initializer_list<const char*> names) {
    for (const char* name : names) calls[name] = {kind, flags};
  };
  add(ApiKind::Copy, api_flag::kSynchronous,
      {"cuMemcpy", "cuMemcpyPeer", "cuMemcpyHtoD", "cuMemcpyDtoH", "cuMemcpyDtoD", "cuMemcpyDtoA",
       "cuMemcpyAtoD", "cuMemcpyHtoA", "cuMemcpyAtoH", "cuMemcpyAtoA", "cuMemcpy2D",
       "cuMemcpy2DUnaligned", "cuMemcpy3D", "cuMemcpy3DPeer"});
  add(ApiKind::Memset, 0,
      {"cuMemsetD8", "cuMemsetD16", "cuMemsetD32", "cuMemsetD2D8", "cuMemsetD2D16",
       "cuMemsetD2D32"});
  add(ApiKind::Allocate, 0, {"cuMemAlloc", "cuMemAllocPitch", "cuArrayCreate", "cuArray3DCreate"});
  add(ApiKind::Allocate, api_flag::kPinned,
      {"cuMemAllocHost", "cuMemHostAlloc", "cuMemHostRegister"});
  add(ApiKind::Allocate, api_flag::kManaged, {"cuMemAllocManaged"});
  add(ApiKind::Allocate, api_flag::kStreamOrdered, {"cuMemAllocAsync", "cuMemAllocFromPoolAsync"});
  add(ApiKind::Free, 0, {"cuMemFree", "cuMemFreeHost", "cuMemHostUnregister", "cuArrayDestroy"});
  add(ApiKind::Free, api_flag::kStreamOrdered, {"cuMemFreeAsync"});
  return calls;
}

}  // namespace

bool strip_suffix(std::string& name, const std::string& suffix) {
  const bool has = name.size() > suffix.size() &&
                   name.compare(name.size() - suffix.size(), suffix.size(), suffix) == 0;
  if (has) name.resize(name.size() - suffix.size());
  return has;
}

std::optional<DriverCall> driver_call_named(std::string name) {
  static const std::map<std::string, DriverCall> calls = known_calls();
  const bool per_thread = strip_stream_suffix(name);
  auto found = calls.find(name);
  // A prefetch's second version has other parameters, so only an entry of its own will do.
  if (found == calls.end() && name != "cuMemPrefetchAsync_v2" && strip_suffix(name, "_v2")) {
    found = calls.find(name);
  }
  if (found == calls.end()) return std::nullopt;
  DriverCall call = found->second;
  call.per_thread = per_thread;
  return call;
}

}  // namespace jx::inject
