#include "guest/inject/driver_calls.hpp"

#include <map>

namespace jx::inject {
namespace {

struct TableRow {
  const char* forms;  ///< Separated by spaces, and without _ptsz or _ptds.
  CallKind kind;
  std::vector<arg::Arg> arguments = {};  ///< As far as the last that we read.
  Role role = Role::None;
  std::uint32_t flags = 0;
};

/// tests/guest/inject/test_driver_calls.py holds this table against the toolkit's headers.
std::vector<TableRow> table() {
  using namespace arg;
  using namespace call_flag;
  using Kind = CallKind;
  // clang-format off
  return {
    {"cuLaunchKernel", Kind::Launch, {Subject, GridX, GridY, GridZ, BlockX, BlockY, BlockZ, Int, Stream, Parameters, Extra}},
    {"cuLaunchCooperativeKernel", Kind::Launch, {Subject, GridX, GridY, GridZ, BlockX, BlockY, BlockZ, Int, Stream, Parameters}},
    {"cuLaunchKernelEx", Kind::Launch, {Config, Subject, Parameters, Extra}},
    {"cuLaunchCooperativeKernelMultiDevice cuLaunchGridAsync", Kind::Other, {}, Role::Unread},
    {"cuGraphLaunch", Kind::GraphLaunch, {Subject, Stream}},
    {"cuLaunchHostFunc cuLaunchHostFunc_v2 cuStreamAddCallback", Kind::HostFunction, {Stream}},

    // Of a copy or a memset, a form with Async in its name has a stream next. The others block.
    {"cuMemcpy cuMemcpyAsync", Kind::Copy, {ToAny, FromAny, Count}},
    {"cuMemcpyHtoD_v2 cuMemcpyHtoDAsync_v2", Kind::Copy, {ToDevice, FromHost, Count}},
    {"cuMemcpyDtoH_v2 cuMemcpyDtoHAsync_v2", Kind::Copy, {ToHost, FromDevice, Count}},
    {"cuMemcpyDtoD_v2 cuMemcpyDtoDAsync_v2", Kind::Copy, {ToDevice, FromDevice, Count}},
    {"cuMemcpyPeer cuMemcpyPeerAsync", Kind::Copy, {ToDevice, Word, FromDevice, Word, Count}},
    {"cuMemcpyHtoA_v2 cuMemcpyHtoAAsync_v2", Kind::Copy, {Word, Word, FromHost, Count}},
    {"cuMemcpyAtoH_v2 cuMemcpyAtoHAsync_v2", Kind::Copy, {ToHost, Word, Word, Count}},
    {"cuMemcpyDtoA_v2", Kind::Copy, {Word, Word, FromDevice, Count}},
    {"cuMemcpyAtoD_v2", Kind::Copy, {ToDevice, Word, Word, Count}},
    {"cuMemcpyAtoA_v2", Kind::Copy},
    {"cuMemcpy2D_v2 cuMemcpy2DUnaligned_v2 cuMemcpy2DAsync_v2", Kind::Copy, {Copy2d}},
    {"cuMemcpy3D_v2 cuMemcpy3DAsync_v2", Kind::Copy, {Copy3d}},
    {"cuMemcpy3DPeer cuMemcpy3DPeerAsync", Kind::Copy, {Word}, Role::Unread},
    {"cuMemcpyBatchAsync", Kind::Copy, {Word, Word, Word, Word, Word, Word, Word, Word}, Role::Unread},
    {"cuMemcpyBatchAsync_v2", Kind::Copy, {Word, Word, Word, Word, Word, Word, Word}, Role::Unread},
    {"cuMemcpy3DBatchAsync", Kind::Copy, {Word, Word, Word, Word}, Role::Unread},
    {"cuMemcpy3DBatchAsync_v2", Kind::Copy, {Word, Word, Word}, Role::Unread},
    {"cuMemsetD8_v2 cuMemsetD8Async", Kind::Memset, {ToDevice, Fill8, Count}},
    {"cuMemsetD16_v2 cuMemsetD16Async", Kind::Memset, {ToDevice, Fill16, Count}},
    {"cuMemsetD32_v2 cuMemsetD32Async", Kind::Memset, {ToDevice, Fill32, Count}},
    {"cuMemsetD2D8_v2 cuMemsetD2D8Async", Kind::Memset, {ToDevice, Pitch, Fill8, Count, Rows}},
    {"cuMemsetD2D16_v2 cuMemsetD2D16Async", Kind::Memset, {ToDevice, Pitch, Fill16, Count, Rows}},
    {"cuMemsetD2D32_v2 cuMemsetD2D32Async", Kind::Memset, {ToDevice, Pitch, Fill32, Count, Rows}},
    {"cuMemPrefetchAsync", Kind::Prefetch, {Subject, Count, Device, Stream}},
    {"cuMemPrefetchAsync_v2", Kind::Prefetch, {Subject, Count, Location, Int, Stream}},
    {"cuStreamAttachMemAsync", Kind::Attach, {Stream, Subject, Word, Flags}, Role::None, kMayBlock},

    {"cuStreamCreate cuStreamCreateWithPriority", Kind::CreateStream, {Made, Flags}},
    {"cuStreamDestroy cuStreamDestroy_v2", Kind::Other, {Stream}, Role::DestroysStream},
    {"cuEventCreate", Kind::CreateEvent, {Made}},
    {"cuEventRecord cuEventRecordWithFlags", Kind::RecordEvent, {Event, Stream}},
    {"cuStreamWaitEvent", Kind::WaitEvent, {Stream, Event}},
    {"cuStreamSynchronize", Kind::SyncStream, {Stream}},
    {"cuStreamQuery", Kind::SyncStream, {Stream}, Role::Query, kPolled},
    {"cuEventSynchronize", Kind::SyncEvent, {Event}},
    {"cuEventQuery", Kind::SyncEvent, {Event}, Role::Query, kPolled},
    {"cuEventElapsedTime cuEventElapsedTime_v2", Kind::Other, {Word, Event, SecondEvent}, Role::ElapsedTime},
    {"cuCtxSynchronize", Kind::SyncDevice},
    {"cuCtxSynchronize_v2", Kind::SyncDevice, {Context}},

    {"cuMemAlloc_v2", Kind::Allocate, {Made, Count}},
    {"cuMemAllocAsync cuMemAllocFromPoolAsync", Kind::Allocate, {Made, Count}, Role::None, kStreamOrdered},
    {"cuMemAllocPitch_v2", Kind::Allocate, {Made, MadePitch, Word, Rows}},
    {"cuMemAllocHost_v2", Kind::Allocate, {Made, Count}, Role::None, kPinned},
    {"cuMemHostAlloc", Kind::Allocate, {Made, Count, Flags}, Role::None, kPinned},
    {"cuMemHostRegister cuMemHostRegister_v2", Kind::Allocate, {Subject, Count, Flags}, Role::Registers, kPinned},
    {"cuMemAllocManaged", Kind::Allocate, {Made, Count, Flags}, Role::None, kManaged},
    {"cuArrayCreate_v2 cuArray3DCreate_v2", Kind::Allocate, {Made}, Role::MakesArray},
    {"cuMemFree_v2 cuMemFreeHost cuMemHostUnregister cuArrayDestroy", Kind::Free, {Subject}},
    {"cuMemFreeAsync", Kind::Free, {Subject, Stream}, Role::None, kStreamOrdered},
    {"cuMemAddressReserve", Kind::Other, {Made, Count}, Role::Reserves},
    {"cuMemAddressFree", Kind::Other, {Subject}, Role::EndsReservation},
    {"cuMemSetAccess", Kind::Other, {Subject, Count}, Role::Maps},
    {"cuMemUnmap", Kind::Other, {Subject, Count}, Role::Unmaps},

    {"cuGraphicsEGLRegisterImage cuGraphicsGLRegisterImage cuGraphicsGLRegisterBuffer "
     "cuImportExternalMemory cuDestroyExternalMemory cuImportExternalSemaphore "
     "cuDestroyExternalSemaphore", Kind::Interop, {}, Role::None, kMayBlock},
    {"cuGraphicsResourceGetMappedEglFrame", Kind::Interop, {Made, Subject}, Role::MapsEglFrame, kMayBlock},
    {"cuGraphicsUnregisterResource", Kind::Interop, {Subject}, Role::DropsResource, kMayBlock},
    {"cuGraphicsSubResourceGetMappedArray", Kind::Other, {Made, Subject}, Role::MakesArray},
    {"cuEGLStreamConsumerReleaseFrame", Kind::Other, {Word, Subject}, Role::DropsResource},
    {"cuGraphicsMapResources", Kind::ExternalWait, {Int, Word, Stream}, Role::OrdersUnseen, kMayBlock},
    {"cuGraphicsUnmapResources", Kind::ExternalSignal, {Int, Word, Stream}, Role::None, kMayBlock},
    {"cuWaitExternalSemaphoresAsync", Kind::ExternalWait, {Word, Word, Int, Stream}, Role::OrdersUnseen, kMayBlock},
    {"cuSignalExternalSemaphoresAsync", Kind::ExternalSignal, {Word, Word, Int, Stream}, Role::TellsHost, kMayBlock},
    {"cuStreamWaitValue32 cuStreamWaitValue32_v2 cuStreamWaitValue64 cuStreamWaitValue64_v2",
     Kind::ExternalWait, {Stream}, Role::TellsHost},
    {"cuStreamWriteValue32 cuStreamWriteValue32_v2 cuStreamWriteValue64 cuStreamWriteValue64_v2 "
     "cuStreamBatchMemOp cuStreamBatchMemOp_v2 cuCtxRecordEvent cuGreenCtxRecordEvent",
     Kind::Other, {}, Role::TellsHost},
    {"cuEGLStreamConsumerAcquireFrame cuEGLStreamProducerReturnFrame cuEventCreateFromEGLSync "
     "cuEventCreateFromNVNSync cuIpcOpenEventHandle cuCtxWaitEvent cuGreenCtxWaitEvent",
     Kind::Other, {}, Role::OrdersUnseen},

    {"cuModuleLoad cuModuleLoadFatBinary cuLibraryGetModule cuFuncLoad", Kind::Load},
    {"cuModuleLoadData cuModuleLoadDataEx", Kind::Load, {Made, Value}, Role::LoadsImage},
    {"cuModuleGetFunction", Kind::Load, {Made, Word, Value}, Role::NamesKernel},
    {"cuKernelGetFunction", Kind::Load, {Made, Subject}, Role::NamesKernel},
    {"cuLibraryGetKernel", Kind::Other, {Made, Word, Value}, Role::NamesKernel},
    {"cuModuleUnload cuLibraryUnload", Kind::Other, {}, Role::UnloadsCode},
    {"cuGetProcAddress cuGetProcAddress_v2", Kind::Other, {Value, Made}, Role::FindsFunction},
    {"cuInit", Kind::Other, {}, Role::FindsFunction},
    {"cuDeviceGetAttribute", Kind::Other, {Made, Flags}, Role::GivesAttribute},
    {"cuDevicePrimaryCtxRetain cuCtxCreate cuCtxCreate_v2 cuCtxCreate_v3 cuCtxCreate_v4",
     Kind::Other, {}, Role::StartsContext},
    {"cuCtxDestroy cuCtxDestroy_v2 cuCtxDetach cuGreenCtxDestroy", Kind::Other, {Subject}, Role::EndsContext},
    {"cuDevicePrimaryCtxRelease cuDevicePrimaryCtxRelease_v2 cuDevicePrimaryCtxReset "
     "cuDevicePrimaryCtxReset_v2", Kind::Other, {Device}, Role::EndsContext},

    {"cuStreamBeginCapture cuStreamBeginCapture_v2 cuStreamBeginCaptureToGraph "
     "cuStreamBeginCaptureToCig", Kind::Other, {}, Role::BeginCapture},
    {"cuStreamEndCapture cuStreamEndCaptureToCig", Kind::Other, {}, Role::EndCapture},
    {"cuGraphInstantiate cuGraphInstantiate_v2 cuGraphInstantiateWithFlags cuGraphInstantiateWithParams",
     Kind::Other, {Made, Object}, Role::SetsGraph},
    {"cuGraphExecUpdate cuGraphExecUpdate_v2", Kind::Other, {Subject, Object}, Role::SetsGraph},
    {"cuGraphExecDestroy", Kind::Other, {Subject}, Role::DestroysGraph},
    {"cuGraphExecKernelNodeSetParams cuGraphExecKernelNodeSetParams_v2", Kind::Other, {Subject, Object, Value}, Role::SetsKernelNode},
    {"cuGraphExecMemcpyNodeSetParams", Kind::Other, {Subject, Object, Value}, Role::SetsCopyNode},
    {"cuGraphExecEventRecordNodeSetEvent", Kind::Other, {Subject, Object, Value}, Role::SetsRecordNode},
    {"cuGraphExecEventWaitNodeSetEvent", Kind::Other, {Subject, Object, Value}, Role::SetsWaitNode},
    {"cuGraphExecMemsetNodeSetParams cuGraphExecChildGraphNodeSetParams cuGraphExecNodeSetParams "
     "cuGraphNodeSetEnabled", Kind::Other, {Subject, Object}, Role::SetsOtherNode},
  };
  // clang-format on
}

/// The driver's names say which functions take a stream or an event, and which of those only look
/// at one, or make or destroy one. The same test holds this against the headers.
bool may_order_work(const std::string& name) {
  const auto has_any = [&](std::initializer_list<const char*> parts) {
    return std::any_of(parts.begin(), parts.end(),
                       [&](const char* part) { return name.find(part) != std::string::npos; });
  };
  return name.compare(0, 2, "cu") == 0 &&
         has_any({"_ptsz", "Async", "Stream", "Event", "Launch"}) &&
         !has_any({"cudbg", "Get", "IsCapturing", "SetAttribute", "CopyAttributes", "Create",
                   "Destroy", "onnect", "PresentFrame", "Notification", "UpdateCapture", "Node",
                   "GraphUpload", "CaptureMode", "SetFlags"});
}

DriverCall form_of(TableRow row, const std::string& name, Layout layout) {
  DriverCall form{row.kind, row.flags, row.role};
  if (row.kind == CallKind::Copy || row.kind == CallKind::Memset) {
    const bool blocks = name.find("Async") == std::string::npos;
    if (blocks) form.flags |= call_flag::kSynchronous;
    if (!blocks) row.arguments.push_back(arg::Stream);
  }
  std::size_t end = 0;
  for (const arg::Arg which : row.arguments) {
    const std::size_t size = Arguments::size_of(which);
    const std::size_t step = layout == Layout::Words ? sizeof(Address) : size;
    end = (end + step - 1) / step * step + size;
    form.ends.at(which) = static_cast<std::uint8_t>(end);
  }
  return form;
}

}  // namespace

std::optional<DriverCall> driver_call_named(const std::string& name, Layout layout) {
  static const auto* const rows = [] {
    auto* all = new std::map<std::string, TableRow>;
    for (const TableRow& row : table()) {
      for (const char* at = row.forms; *at != '\0'; at += std::strspn(at, " ")) {
        const std::string form(at, std::strcspn(at, " "));
        all->emplace(form, row);
        at += form.size();
      }
    }
    return all;
  }();
  const std::size_t suffix = std::min(name.rfind("_ptsz"), name.rfind("_ptds"));
  const auto found = rows->find(name.substr(0, suffix));
  if (found == rows->end() && !may_order_work(name)) return std::nullopt;
  DriverCall form = found != rows->end() ? form_of(found->second, name, layout)
                                         : DriverCall{CallKind::Other, 0, Role::Unknown};
  form.per_thread = suffix != std::string::npos;
  return form;
}

}  // namespace jx::inject
