#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "base/names.hpp"
#include "core/model/span.hpp"

namespace jx {

/// Names a stream, an event or a buffer. Whoever makes the calls chooses the ids, and 0 is none.
using Id = std::uint64_t;

enum class MemoryKind { Device, Pageable, Pinned, Mapped, Managed, Pitched, Array };

template <>
struct EnumNames<MemoryKind> {
  static constexpr const char* kWhat = "kind of memory";
  static std::vector<std::string> names() {
    return {"device", "pageable", "pinned", "mapped", "managed", "pitched", "array"};
  }
};

inline bool is_gpu_only(MemoryKind kind) {
  return kind == MemoryKind::Device || kind == MemoryKind::Pitched || kind == MemoryKind::Array;
}

/// A per-thread default stream is Blocking.
enum class StreamKind { Blocking, NonBlocking, Legacy };

/// Who may use managed memory where concurrentManagedAccess is 0.
enum class Attachment { Global, Host, Single };

template <>
struct EnumNames<Attachment> {
  static constexpr const char* kWhat = "attachment";
  static std::vector<std::string> names() { return {"global", "host", "single"}; }
};

/// Some bytes of one buffer, and what a call does with them.
struct Access {
  Id buffer = 0;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  bool writes = false;
  bool flat = false;  ///< Through a plain pointer, as if the rows had no padding.
  /// If `pitch` is not 0, only the first `width` bytes of every `pitch` are touched.
  std::uint64_t pitch = 0;
  std::uint64_t width = 0;

  /// Whether the access touches any byte in [begin, end).
  bool touches(std::uint64_t begin, std::uint64_t end) const {
    begin = std::max(begin, offset);
    end = std::min(end, offset + bytes);
    if (begin >= end || pitch == 0) return begin < end;
    const std::uint64_t column = (begin - offset) % pitch;
    return column < width || begin + (pitch - column) < end;
  }

  bool conflicts_with(const Access& other) const {
    const std::uint64_t end = offset + bytes;
    if (buffer != other.buffer || !(writes || other.writes) || !other.touches(offset, end)) {
      return false;
    }
    for (std::uint64_t row = offset; pitch != 0 && row < end; row += pitch) {
      if (other.touches(row, std::min(row + width, end))) return true;
    }
    return pitch == 0;
  }
};

/// Recordings hold these by number, so a new kind goes at the end.
enum class CallKind : std::uint8_t {
  Launch,
  GraphLaunch,
  HostFunction,
  Memset,
  Copy,
  RecordEvent,
  WaitEvent,
  SyncStream,  ///< A successful query counts as a sync, here and for an event.
  SyncEvent,
  SyncDevice,
  Allocate,
  Free,
  CreateStream,
  Prefetch,
  Attach,
  ExternalWait,    ///< Holds a stream for something outside CUDA, such as a semaphore.
  ExternalSignal,  ///< Tells something outside CUDA that a stream has come this far.
  Interop,         ///< Registers, maps or unregisters an EGL image or another API's resource.
  Load,            ///< Loads a module or a kernel.
  // The kinds from here on are never saved.
  Other,
  CreateEvent,
  HostAccess,  ///< The CPU uses a buffer.
  Acquire,     ///< A frame comes from its producer.
  Release,     ///< A frame goes back to its producer, which waits for the call's stream, if any.
};

namespace call_flag {
constexpr std::uint32_t kSynchronous = 1;      ///< cuMemcpy, as against cuMemcpyAsync.
constexpr std::uint32_t kPolled = 2;           ///< The call stands for a run of queries.
constexpr std::uint32_t kGaveUp = 4;           ///< The last of those queries did not succeed.
constexpr std::uint32_t kNonBlocking = 8;      ///< The new stream is non-blocking.
constexpr std::uint32_t kInCapture = 16;       ///< A capture was on, so the work may not have run.
constexpr std::uint32_t kPinned = 32;          ///< The allocation is page-locked.
constexpr std::uint32_t kManaged = 64;         ///< The allocation is managed.
constexpr std::uint32_t kStreamOrdered = 128;  ///< The allocation or free waits for nothing.
constexpr std::uint32_t kMayBlock = 256;       ///< The call can block, though its kind need not.
/// The launch shares its piece of work with the stream's launches since the last without this flag.
constexpr std::uint32_t kTimedWithEarlier = 512;
constexpr std::uint32_t kNotHeldUp = 1024;  ///< The launch has a site only to name its work.
}  // namespace call_flag

// A call's stream is one of these two, or else a handle, which is a multiple of four.
constexpr Id kLegacyStream = 1;
constexpr Id kThreadStream = 2;

/// One thing that the host did: a call of the driver in a real program, or a step of a script.
struct Call {
  CallKind kind = CallKind::Other;
  std::uint32_t site = 0;     ///< `trace` has it for a call that starts work or may have blocked.
  std::uint32_t context = 0;  ///< Contexts and threads count from 1 as they appear.
  Id stream = 0;
  Id event = 0;
  std::uint32_t flags = 0;
  std::uint32_t thread = 0;
  std::uint32_t name = 0;         ///< The kernel's for a launch, and otherwise the function's.
  std::uint32_t correlation = 0;  ///< The GPU work that the call started has the same number.
  std::uint32_t result = 0;       ///< A CUresult.
  std::uint64_t start_ns = 0;     ///< From the process's epoch.
  std::uint64_t length_ns = 0;
  std::uint64_t cpu_start_ns = 0;  ///< The thread's CPU clock, for a call that may block.
  std::uint64_t cpu_ns = 0;

  // The rest is for the hazard rules, and is not saved.
  Id buffer = 0;                      ///< What is allocated, freed, attached, acquired or released.
  std::vector<Access> accesses = {};  ///< A copy has its source first, and then its destination.
  MemoryKind memory = MemoryKind::Device;
  Attachment attachment = Attachment::Global;
  std::uint64_t serial = 0;  ///< The maker's number for the call, which its holds carry.

  std::uint64_t end_ns() const { return start_ns + length_ns; }
  bool has(std::uint32_t flag) const { return (flags & flag) != 0; }
  bool is_saved() const { return kind < CallKind::Other; }
  bool is_sync() const { return kind >= CallKind::SyncStream && kind <= CallKind::SyncDevice; }

  bool takes_turn_in_stream() const {
    return kind <= CallKind::WaitEvent ||
           (kind >= CallKind::Prefetch && kind <= CallKind::ExternalSignal);
  }

  /// Any other call blocks only behind a full queue, to load its kernel, or for a graph's copy.
  bool may_block() const { return may_block(kind, flags); }
  static bool may_block(CallKind kind, std::uint32_t flags) {
    return kind == CallKind::Copy || (kind >= CallKind::SyncStream && kind <= CallKind::Free) ||
           (flags & (call_flag::kSynchronous | call_flag::kMayBlock)) != 0;
  }

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.kind, r.flags, r.thread, r.correlation, r.context, r.name, r.start_ns, r.length_ns,
          r.stream, r.event, r.site, r.result, r.cpu_start_ns, r.cpu_ns);
  }
};

enum class WorkKind : std::uint8_t { Kernel, Memset, Copy };

/// A kernel, memset or copy that the GPU ran, with the GPU's own times.
struct Work {
  WorkKind kind = WorkKind::Kernel;
  std::uint32_t correlation = 0;
  std::uint32_t device = 0;
  std::uint32_t name = 0;
  std::uint64_t start_ns = 0;
  std::uint64_t length_ns = 0;
  std::uint64_t size = 0;  ///< Threads of a kernel, and otherwise bytes.
  MemoryKind from = MemoryKind::Device;
  MemoryKind to = MemoryKind::Device;

  // The analysis fills in the rest, which is not saved. It numbers these four from 1 across a run.
  std::uint32_t id = 0;
  std::uint32_t stream = 0;
  std::uint32_t thread = 0;
  std::uint32_t path = 0;
  std::uint64_t issued_ns = 0;
  std::uint64_t billed_ns = 0;  ///< What it added to its stream's time.

  std::uint64_t end_ns() const { return start_ns + length_ns; }
  Span span() const { return Span::of_ns(start_ns, end_ns()); }

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.kind, r.correlation, r.device, r.name, r.start_ns, r.length_ns, r.size, r.from, r.to);
  }
};

}  // namespace jx
