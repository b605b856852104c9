#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "guest/inject/check/driver.hpp"
#include "guest/inject/check/handlers.hpp"
#include "guest/inject/check/markers.hpp"

namespace jx::inject {
namespace {

using Pages = Allocation::Pages;

bool device_has(int attribute) {
  CUdevice device = 0;
  int value = 0;
  driver().current_device(&device);
  driver().device_attribute(&value, attribute, device);
  return value != 0;
}

/// Whether any line of a file in /proc is as wanted.
template <class Holds>
bool any_line_of(const char* path, Holds holds) {
  FILE* file = std::fopen(path, "re");
  if (file == nullptr) return false;
  std::array<char, 4200> line{};
  bool found = false;
  while (!found && std::fgets(line.data(), line.size(), file) != nullptr)
    found = holds(line.data());
  std::fclose(file);
  return found;
}

/// The kernel modules of these two releases, and no others up to 595, refuse the GPU a managed page
/// that the CPU may not touch.
bool gpu_heeds_protection() {
  return any_line_of("/proc/driver/nvidia/version", [](const char* line) {
    return std::strstr(line, " 525.") != nullptr || std::strstr(line, " 530.") != nullptr;
  });
}

/// Such as a ring of frames that another process fills, or a camera's own buffers.
bool is_shared_mapping(AddressRange range) {
  return any_line_of("/proc/self/maps", [&](const char* line) {
    AddressRange mapping;
    std::array<char, 5> rights{};
    return std::sscanf(line, "%" SCNxPTR "-%" SCNxPTR " %4s", &mapping.begin, &mapping.end,
                       rights.data()) == 3 &&
           rights[3] == 's' && !mapping.within(range).empty();
  });
}

Allocation allocation_at(const CheckedCall& call, Address address, std::size_t bytes,
                         MemoryKind memory) {
  return {AddressRange::of(address, bytes), memory, call.origin()};
}

void add(const CheckedCall& call, const Allocation& allocation) {
  if (allocation.id() != 0 && !allocation.range.empty()) call.watcher()->allocate(allocation);
}

/// Every function that allocates linear memory, but for a pitch, starts with these parameters.
struct Request {
  const Address* made;
  std::size_t bytes;
  unsigned flags;
};

void on_device_allocation(CheckedCall& call) {
  const auto& request = call.as<Request>();
  if (call.succeeded())
    add(call, allocation_at(call, *request.made, request.bytes, MemoryKind::Device));
}

void on_pitched_allocation(CheckedCall& call) {
  const auto& p = call.as<cuMemAllocPitch_v2_params>();
  if (call.succeeded())
    add(call, allocation_at(call, *p.dptr, *p.pPitch * p.Height, MemoryKind::Device));
}

void add_host_memory(const CheckedCall& call, Allocation allocation) {
  CUdeviceptr on_device = 0;
  driver().device_pointer(&on_device, pointer_to(allocation.id()), 0);
  if (on_device != allocation.id()) allocation.on_device = on_device;
  add(call, allocation);
}

template <bool HasFlags>
void on_host_allocation(CheckedCall& call) {
  if (!call.succeeded()) return;
  const auto& request = call.as<Request>();
  const bool mapped = HasFlags && (request.flags & CU_MEMHOSTALLOC_DEVICEMAP) != 0;
  add_host_memory(call, allocation_at(call, *request.made, request.bytes,
                                      mapped ? MemoryKind::Mapped : MemoryKind::Pinned));
}

void on_registration(CheckedCall& call) {
  if (!call.succeeded()) return;
  constexpr unsigned kIoOrReadOnly = 0x04U | 0x08U;
  const auto& p = call.as<cuMemHostRegister_v2_params>();
  Allocation allocation = allocation_at(call, address_of(p.p), p.bytesize, MemoryKind::Pinned);
  allocation.registered = true;
  allocation.is_shared = is_shared_mapping(allocation.range);
  // A GPU that uses the CPU's page tables would be shut out as well.
  if ((p.Flags & kIoOrReadOnly) != 0 ||
      device_has(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES)) {
    allocation.pages = Pages::Untouchable;
  }
  add_host_memory(call, allocation);
}

Attachment attachment_for(unsigned flags) {
  if (flags == CU_MEM_ATTACH_HOST) return Attachment::Host;
  return flags == CU_MEM_ATTACH_GLOBAL ? Attachment::Global : Attachment::Single;
}

void on_managed_allocation(CheckedCall& call) {
  if (!call.succeeded()) return;
  static const bool is_untouchable = gpu_heeds_protection();
  const auto& request = call.as<Request>();
  Allocation allocation = allocation_at(call, *request.made, request.bytes, MemoryKind::Managed);
  allocation.attachment = attachment_for(request.flags);
  if (is_untouchable) allocation.pages = Pages::Untouchable;
  if (!device_has(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)) allocation.pages = Pages::Drivers;
  add(call, allocation);
}

void add_array(const CheckedCall& call, Address handle, Id resource) {
  Allocation array = allocation_at(call, handle, 1, MemoryKind::Array);
  array.resource = resource;
  add(call, array);
}

/// The first parameter is where the handle goes, and the second is the resource, if it has one.
template <bool OfResource>
void on_array(CheckedCall& call) {
  const auto& request = call.as<Request>();
  if (call.succeeded()) add_array(call, *request.made, OfResource ? request.bytes : 0);
}

/// CUeglFrame, whose own header needs EGL's.
struct EglFrame {
  std::array<Address, 3> planes;
  std::array<unsigned, 4> extents;
  unsigned plane_count;
  unsigned channels;
  unsigned type;  ///< 0 for arrays.
};

void on_egl_frame(CheckedCall& call) {
  if (!call.succeeded() || call.data().functionParams == nullptr) return;
  const auto& p = call.as<std::pair<const EglFrame*, Id>>();
  const EglFrame& frame = *p.first;
  for (std::size_t i = 0; frame.type == 0 && i < frame.plane_count && i < frame.planes.size();
       ++i) {
    add_array(call, frame.planes[i], p.second);
  }
}

template <class Holds>
void free_all_where(Session& session, Holds holds) {
  const Session::Locked watcher = session.lock();
  for (const Id buffer : watcher->space().all_where(holds)) watcher->free(buffer);
}

/// The heap may hand out the addresses of its arrays again.
template <std::size_t Parameter>
void before_resource_goes(CheckedCall& call) {
  if (call.data().functionParams == nullptr) return;
  const Id resource = call.as<std::array<Id, Parameter + 1>>()[Parameter];
  free_all_where(call.session(), [&](const Allocation& array) {
    return resource != 0 && array.resource == resource;
  });
}

void before_free(CheckedCall& call) {
  const auto address = call.as<Address>();
  if (address == 0) return;
  const bool may_wait = !call.basics().has(api_flag::kStreamOrdered);
  if (may_wait) settle_suspicions(call.session());
  const Session::Locked watcher = call.watcher();
  if (may_wait) watcher->may_have_waited();
  watcher->free(address);
}

void on_attach(CheckedCall& call) {
  const auto& p = call.as<cuStreamAttachMemAsync_params>();
  call.set_stream(p.hStream);
  if (!call.succeeded()) return;
  const Origin origin = call.origin();
  const std::uint32_t name = call.name();
  call.watcher()->attach(origin, name, p.dptr, attachment_for(p.flags));
}

/// The third parameter is a device, or in the second version a kind of place and its number.
template <bool IsSecondVersion>
void before_prefetch(CheckedCall& call) {
  const auto& p = call.as<cuMemPrefetchAsync_params>();
  constexpr int kOnADevice = 1;  // CU_MEM_LOCATION_TYPE_DEVICE
  if (IsSecondVersion ? p.dstDevice == kOnADevice : p.dstDevice != CU_DEVICE_CPU) return;
  const Origin origin = call.place();
  call.watcher()->lend_to_prefetch(origin, AddressRange::of(p.devPtr, p.count));
}

}  // namespace

void forget_memory_of(Session& session, Id context) {
  free_all_where(session,
                 [&](const Allocation& buffer) { return buffer.origin.context == context; });
}

void add_memory_handlers(HandlerTable& table) {
  for (const char* name : {"cuMemAlloc_v2", "cuMemAllocAsync", "cuMemAllocFromPoolAsync"}) {
    table[name].leave = on_device_allocation;
  }
  table["cuMemAllocPitch_v2"].leave = on_pitched_allocation;
  table["cuMemAllocHost_v2"].leave = on_host_allocation<false>;
  table["cuMemHostAlloc"].leave = on_host_allocation<true>;
  table["cuMemHostRegister"].leave = table["cuMemHostRegister_v2"].leave = on_registration;
  table["cuMemAllocManaged"].leave = on_managed_allocation;
  table["cuArrayCreate_v2"].leave = table["cuArray3DCreate_v2"].leave = on_array<false>;
  table["cuGraphicsSubResourceGetMappedArray"].leave = on_array<true>;
  table["cuGraphicsResourceGetMappedEglFrame"].leave = on_egl_frame;
  table["cuGraphicsUnregisterResource"].enter = before_resource_goes<0>;
  table["cuEGLStreamConsumerReleaseFrame"].enter = before_resource_goes<1>;
  for (const char* name : {"cuMemFree_v2", "cuMemFreeHost", "cuMemHostUnregister", "cuArrayDestroy",
                           "cuMemFreeAsync"}) {
    table[name].enter = before_free;
  }
  table["cuStreamAttachMemAsync"].leave = on_attach;
  table["cuMemPrefetchAsync"].enter = before_prefetch<false>;
  table["cuMemPrefetchAsync_v2"].enter = before_prefetch<true>;
}

}  // namespace jx::inject
