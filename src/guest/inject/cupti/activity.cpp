#include "guest/inject/cupti/activity.hpp"

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdlib>

#include "guest/inject/call_stream.hpp"
#include "guest/inject/cupti/functions.hpp"
#include "guest/inject/recorder.hpp"

namespace jx::inject {
namespace {

// Every later version of these records starts as the oldest does, so one reader serves any CUPTI.
using KernelRecord = CUpti_ActivityKernel4;
using CopyRecord = CUpti_ActivityMemcpy;
using MemsetRecord = CUpti_ActivityMemset;
#if CUPTI_API_VERSION >= 130000 && CUPTI_API_VERSION < 130100
static_assert(offsetof(CUpti_ActivityKernel10, name) == offsetof(KernelRecord, name));
static_assert(offsetof(CUpti_ActivityMemcpy6, correlationId) ==
              offsetof(CopyRecord, correlationId));
static_assert(offsetof(CUpti_ActivityMemset4, correlationId) ==
              offsetof(MemsetRecord, correlationId));
static_assert(offsetof(CUpti_ActivityMemset4, memoryKind) == offsetof(MemsetRecord, memoryKind));
#endif
static_assert(offsetof(KernelRecord, correlationId) == 92 && offsetof(KernelRecord, name) == 104);

constexpr std::size_t kSmallestBuffer = 1U << 13U;
constexpr std::size_t kLargestBuffer = 1U << 17U;

MemoryKind memory_kind(unsigned kind, bool on_host) {
  switch (kind) {
    case CUPTI_ACTIVITY_MEMORY_KIND_PAGEABLE:
      return MemoryKind::Pageable;
    case CUPTI_ACTIVITY_MEMORY_KIND_PINNED:
      return MemoryKind::Pinned;
    case CUPTI_ACTIVITY_MEMORY_KIND_ARRAY:
      return MemoryKind::Array;
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED:
    case CUPTI_ACTIVITY_MEMORY_KIND_MANAGED_STATIC:
      return MemoryKind::Managed;
    default:
      return on_host ? MemoryKind::Pageable : MemoryKind::Device;
  }
}

template <class Activity>
void add_work(const Activity& activity, Work work) {
  if (activity.start == 0 || activity.end < activity.start) return;  // The work never finished.
  work.correlation = activity.correlationId;
  work.device = activity.deviceId;
  work.start_ns = since_start(activity.start);
  work.length_ns = activity.end - activity.start;
  queue_work(work);
}

void add_activity(const CUpti_Activity& activity) {
  Work work;
  if (activity.kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
    const auto& kernel = reinterpret_cast<const KernelRecord&>(activity);
    work.name = recorder().name_number(kernel.name);
    work.size = 1;
    for (const std::int32_t extent :
         {kernel.gridX, kernel.gridY, kernel.gridZ, kernel.blockX, kernel.blockY, kernel.blockZ}) {
      work.size *= static_cast<std::uint64_t>(extent);
    }
    add_work(kernel, work);
  } else if (activity.kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
    const auto& copy = reinterpret_cast<const CopyRecord&>(activity);
    const auto is = [&](CUpti_ActivityMemcpyKind kind) { return copy.copyKind == kind; };
    work.kind = WorkKind::Copy;
    work.size = copy.bytes;
    work.from = memory_kind(
        copy.srcKind, is(CUPTI_ACTIVITY_MEMCPY_KIND_HTOD) || is(CUPTI_ACTIVITY_MEMCPY_KIND_HTOA));
    work.to = memory_kind(
        copy.dstKind, is(CUPTI_ACTIVITY_MEMCPY_KIND_DTOH) || is(CUPTI_ACTIVITY_MEMCPY_KIND_ATOH));
    add_work(copy, work);
  } else if (activity.kind == CUPTI_ACTIVITY_KIND_MEMSET) {
    const auto& memset = reinterpret_cast<const MemsetRecord&>(activity);
    work.kind = WorkKind::Memset;
    work.size = memset.bytes;
    work.to = memory_kind(memset.memoryKind, false);
    add_work(memset, work);
  }
}

/// A program that always has work in flight gets its records out only when a buffer fills, so the
/// size follows the rate of records.
std::size_t next_buffer_bytes() {
  static std::atomic<std::size_t> bytes{kSmallestBuffer};
  static std::atomic<std::uint64_t> last_ns{0};
  const std::uint64_t now = now_ns();
  const std::uint64_t lasted_ms = (now - last_ns.exchange(now)) / 1000000;
  if (lasted_ms < 30) bytes = std::min(kLargestBuffer, 2 * bytes);
  if (lasted_ms > 150) bytes = std::max(kSmallestBuffer, bytes / 2);
  return bytes;
}

void CUPTIAPI give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  const std::size_t bytes = next_buffer_bytes();
  *buffer = static_cast<std::uint8_t*>(std::malloc(bytes));
  *size = *buffer != nullptr ? bytes : 0;
  *most_records = 0;
}

void CUPTIAPI take_buffer(CUcontext context, std::uint32_t stream, std::uint8_t* buffer,
                          std::size_t /*size*/, std::size_t filled) {
  CUpti_Activity* activity = nullptr;
  while (cupti().next_record(buffer, filled, &activity) == CUPTI_SUCCESS) add_activity(*activity);
  std::free(buffer);
  std::size_t dropped = 0;
  if (cupti().dropped_records(context, stream, &dropped) == CUPTI_SUCCESS && dropped > 0) {
    recorder().add(Tag::Note, Note{NoteKind::Lost, dropped, ""});
  }
}

}  // namespace

bool start_activity() {
  // Plain KERNEL records would make kernels run one at a time.
  return succeeded(cupti().register_buffers(give_buffer, take_buffer)) &&
         succeeded(cupti().enable_activity(CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)) &&
         succeeded(cupti().enable_activity(CUPTI_ACTIVITY_KIND_MEMCPY)) &&
         succeeded(cupti().enable_activity(CUPTI_ACTIVITY_KIND_MEMSET));
}

}  // namespace jx::inject
