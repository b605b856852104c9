#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "core/model/injection.hpp"
#include "guest/inject/call_sites.hpp"
#include "guest/inject/check/calling_library.hpp"
#include "guest/inject/check/handlers.hpp"
#include "guest/inject/check/markers.hpp"

namespace jx::inject {
namespace {

using Pages = Allocation::Pages;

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

Allocation allocation_at(CheckedCall& checked, Address address, std::size_t bytes,
                         MemoryKind memory) {
  return {AddressRange::of(address, bytes), memory, checked.located().site, checked.call.context};
}

void add(const CheckedCall& checked, const Allocation& allocation) {
  if (allocation.id() != 0 && !allocation.range.empty()) checked.watcher()->allocate(allocation);
}

void describe_registered(Allocation& allocation, Address flags) {
  constexpr unsigned kIoOrReadOnly = 0x04U | 0x08U;
  allocation.registered = true;
  allocation.is_shared = is_shared_mapping(allocation.range);
  // A GPU that uses the CPU's page tables would be shut out as well.
  if ((flags & kIoOrReadOnly) != 0 ||
      device_has(CU_DEVICE_ATTRIBUTE_PAGEABLE_MEMORY_ACCESS_USES_HOST_PAGE_TABLES)) {
    allocation.pages = Pages::Untouchable;
  }
}

Attachment attachment_for(Address flags) {
  if (flags == CU_MEM_ATTACH_HOST) return Attachment::Host;
  return flags == CU_MEM_ATTACH_GLOBAL ? Attachment::Global : Attachment::Single;
}

void describe_managed(Allocation& allocation, Address flags) {
  static const bool is_untouchable =
      gpu_heeds_protection() || has_check_letter(injection::kLeaveManagedOpen);
  allocation.memory = MemoryKind::Managed;
  allocation.attachment = attachment_for(flags);
  if (is_untouchable) allocation.pages = Pages::Untouchable;
  if (device_has(CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS)) return;
  allocation.pages = Pages::Drivers;
  stop_querying_driver();
}

thread_local Address bytes_asked_for = 0;

/// The driver packs small buffers into a page, which could be protected only while all are held.
void ask_for_whole_pages(CheckedCall& checked) {
  bytes_asked_for = checked.arguments()[arg::Count];
  const Address rounded = page_start(bytes_asked_for + page_bytes() - 1);
  if (rounded > bytes_asked_for) checked.arguments().replace(arg::Count, rounded);
}

void on_allocation(CheckedCall& checked) {
  const Arguments& given = checked.arguments();
  if (bytes_asked_for != 0) given.replace(arg::Count, std::exchange(bytes_asked_for, 0));
  if (!checked.succeeded()) return;
  const Address flags = given[arg::Flags];
  Allocation allocation = allocation_at(
      checked, given.at(arg::Made) | given[arg::Subject],
      given[arg::Count] | given.at(arg::MadePitch) * given[arg::Rows], MemoryKind::Device);
  if (checked.seen.form.flags == 0) allocation.is_librarys = caller_keeps_its_memory();
  if (checked.call.has(call_flag::kManaged)) describe_managed(allocation, flags);
  if (checked.seen.form.role == Role::Registers) describe_registered(allocation, flags);
  if (checked.call.has(call_flag::kPinned)) {
    const bool is_mapped = !allocation.registered && (flags & CU_MEMHOSTALLOC_DEVICEMAP) != 0;
    allocation.memory = is_mapped ? MemoryKind::Mapped : MemoryKind::Pinned;
    static const bool is_untouchable = has_check_letter(injection::kLeavePinnedOpen);
    if (is_untouchable) allocation.pages = Pages::Untouchable;
    const std::size_t bytes = allocation.range.size();
    allocation.is_rounded_up = (bytes & (bytes - 1)) == 0 && python().is_running();
    CUdeviceptr on_device = 0;
    driver().device_pointer(&on_device, pointer_to(allocation.id()), 0);
    if (on_device != allocation.id()) allocation.on_device = on_device;
  }
  add(checked, allocation);
}

void add_array(CheckedCall& checked, Address handle) {
  Allocation array = allocation_at(checked, handle, 1, MemoryKind::Array);
  array.resource = checked.arguments()[arg::Subject];
  add(checked, array);
}

void on_array(CheckedCall& checked) {
  if (checked.succeeded()) add_array(checked, checked.arguments().at(arg::Made));
}

/// CUeglFrame, whose own header needs EGL's.
struct EglFrame {
  std::array<Address, 3> planes;
  std::array<unsigned, 4> extents;
  unsigned plane_count;
  unsigned channels;
  unsigned type;  ///< 0 for arrays.
};

void on_egl_frame(CheckedCall& checked) {
  const auto* frame = checked.arguments().as<const EglFrame*>(arg::Made);
  if (!checked.succeeded() || frame == nullptr || frame->type != 0) return;
  for (std::size_t i = 0; i < frame->plane_count && i < frame->planes.size(); ++i)
    add_array(checked, frame->planes[i]);
}

template <class Holds>
void free_all_where(Session& session, Holds holds) {
  const Session::Locked watcher = session.lock();
  for (const Id buffer : watcher->space().all_where(holds)) watcher->free(buffer);
}

/// The heap may hand out the addresses of a resource's arrays again.
void before_resource_goes(CheckedCall& checked) {
  const Id resource = checked.arguments()[arg::Subject];
  free_all_where(checked.session, [&](const Allocation& array) {
    return resource != 0 && array.resource == resource;
  });
}

void before_free(CheckedCall& checked) {
  const Address address = checked.arguments()[arg::Subject];
  if (address == 0) return;
  resolve_possible_hazards(checked.session);
  const Session::Locked watcher = checked.watcher();
  watcher->may_have_waited();
  watcher->free(address);
}

void before_free_in_stream(CheckedCall& checked) {
  const Address address = checked.arguments()[arg::Subject];
  if (checked.is_captured() || checked.watcher()->work_beside(checked.call).empty())
    return checked.watcher()->free(address);
  const Call& call = checked.located();
  checked.watcher()->free_in_stream(call, address);
}

void on_reservation_change(CheckedCall& checked) {
  if (!checked.succeeded()) return;
  const Arguments& given = checked.arguments();
  const AddressRange range =
      AddressRange::of(given[arg::Subject] | given.at(arg::Made), given[arg::Count]);
  const Role role = checked.seen.form.role;
  if (role == Role::Maps) return checked.watcher()->map(range);
  Allocation reservation = allocation_at(checked, range.begin, range.size(), MemoryKind::Device);
  reservation.is_reservation = true;
  reservation.context = 0;  // It outlives them all.
  add(checked, reservation);
}

void before_reservation_shrinks(CheckedCall& checked) {
  const Arguments& given = checked.arguments();
  if (checked.seen.form.role == Role::EndsReservation)
    return checked.watcher()->free(given[arg::Subject]);
  checked.watcher()->unmap(AddressRange::of(given[arg::Subject], given[arg::Count]));
}

void on_attach(CheckedCall& checked) {
  if (!checked.succeeded()) return;
  Call attach = checked.located();
  attach.attachment = attachment_for(checked.arguments()[arg::Flags]);
  checked.watcher()->attach(attach, checked.arguments()[arg::Subject]);
}

void before_prefetch(CheckedCall& checked) {
  constexpr Address kOnADevice = 1;  // CU_MEM_LOCATION_TYPE_DEVICE
  const Arguments& given = checked.arguments();
  const bool to_cpu = checked.seen.form.has(arg::Device)
                          ? static_cast<int>(given[arg::Device]) == CU_DEVICE_CPU
                          : static_cast<std::uint32_t>(given[arg::Location]) != kOnADevice;
  if (!to_cpu) return;
  checked.watcher()->lend_to_prefetch(checked.call,
                                      AddressRange::of(given[arg::Subject], given[arg::Count]));
}

}  // namespace

void forget_memory_of(Session& session, std::uint32_t context) {
  free_all_where(session, [&](const Allocation& buffer) { return buffer.context == context; });
}

CallHandlers memory_handlers(const DriverCall& form) {
  if (form.role == Role::MakesArray) return {nullptr, on_array};
  if (form.role == Role::MapsEglFrame) return {nullptr, on_egl_frame};
  if (form.role == Role::DropsResource) return {before_resource_goes};
  if (form.kind == CallKind::Allocate) {
    const bool makes_pages = (form.flags & (call_flag::kPinned | call_flag::kManaged)) != 0 &&
                             form.role != Role::Registers;
    return {makes_pages ? ask_for_whole_pages : nullptr, on_allocation};
  }
  if (form.role == Role::Reserves || form.role == Role::Maps)
    return {nullptr, on_reservation_change};
  if (form.role == Role::EndsReservation || form.role == Role::Unmaps)
    return {before_reservation_shrinks};
  if (form.kind == CallKind::Free)
    return {(form.flags & call_flag::kStreamOrdered) != 0 ? before_free_in_stream : before_free};
  if (form.kind == CallKind::Attach) return {nullptr, on_attach};
  return {form.kind == CallKind::Prefetch ? before_prefetch : nullptr};
}

}  // namespace jx::inject
