#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "base/names.hpp"

namespace jx {

/// Names a stream, event, buffer, context or place in the source. Whoever makes the records
/// chooses them; 0 is none.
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

struct Access {
  Id buffer = 0;
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  bool writes = false;
  bool flat = false;  ///< Through a plain pointer, as if the rows had no padding.
  /// If `pitch` is not 0, only the first `width` bytes of every `pitch` are touched.
  std::uint64_t pitch = 0;
  std::uint64_t width = 0;

  /// Whether it touches any byte in [begin, end).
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

enum class Call {
  CreateStream,  ///< stream, stream_kind
  CreateEvent,   ///< event
  Allocate,      ///< buffer, memory
  Free,          ///< buffer
  Launch,        ///< stream, accesses
  Copy,          ///< stream, accesses (source, then destination), synchronous
  Attach,        ///< stream, buffer, attachment
  RecordEvent,   ///< stream, event
  WaitEvent,     ///< stream, event
  SyncStream,    ///< stream. A successful query is one too.
  SyncEvent,     ///< event. Likewise.
  SyncDevice,
  HostAccess,  ///< accesses
  Acquire,     ///< buffer: a frame comes from its producer.
  Release,     ///< buffer, and the stream that the producer waits for, if any.
};

/// One thing that the host did. Records come in the order in which they were done, whichever thread
/// did them, so a wait on one thread counts for all.
struct Record {
  Call call = Call::SyncDevice;
  Id site = 0;
  Id context = 0;  ///< The calling thread's current one.
  Id stream = 0;
  Id event = 0;
  Id buffer = 0;
  std::vector<Access> accesses = {};
  StreamKind stream_kind = StreamKind::Blocking;
  MemoryKind memory = MemoryKind::Device;
  Attachment attachment = Attachment::Global;
  bool synchronous = false;  ///< cudaMemcpy, as against cudaMemcpyAsync.
  std::uint64_t serial = 0;  ///< Its maker's number for it, which its holds carry.
};

}  // namespace jx
