#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "core/model/sighting.hpp"

namespace jx {

// What a traced process did, with times. Each record lists its fields once, in `fields`, for both
// writing and reading. Fields and enumerators are only ever added at the end.

enum class ApiKind : std::uint8_t {
  Launch,
  GraphLaunch,
  Untimed,  ///< Takes its turn in a stream, and CUPTI does not time it: a host function, a
            ///< prefetch.
  Memset,
  Copy,
  RecordEvent,
  WaitEvent,
  SyncStream,
  SyncEvent,
  SyncDevice,
  Allocate,
  Free,
  CreateStream,
};

namespace api_flag {
constexpr std::uint32_t kSynchronous = 1;  ///< cuMemcpy, as against cuMemcpyAsync.
constexpr std::uint32_t kPolled = 2;       ///< A run of queries.
constexpr std::uint32_t kGaveUp = 4;       ///< The last of them did not succeed.
constexpr std::uint32_t kNonBlocking = 8;  ///< Of a new stream.
constexpr std::uint32_t kInCapture = 16;   ///< A graph was being captured, so it may not have run.
constexpr std::uint32_t kPinned = 32;      ///< Of an allocation.
constexpr std::uint32_t kManaged = 64;     ///< Likewise.
constexpr std::uint32_t kStreamOrdered = 128;  ///< Of a free, which then waits for nothing.
}  // namespace api_flag

// A call's stream is its handle, or one of these.
constexpr std::uint64_t kLegacyStream = 1;
constexpr std::uint64_t kThreadStream = 2;

/// A call of the driver API. Times are in nanoseconds from the process's epoch.
struct ApiCall {
  ApiKind kind = ApiKind::Launch;
  std::uint32_t flags = 0;
  std::uint32_t thread = 0;       ///< From 1, in order of appearance.
  std::uint32_t correlation = 0;  ///< Shared with the GPU work that it started.
  std::uint32_t context = 0;
  std::uint32_t name = 0;  ///< The kernel's for a launch, and otherwise the function's.
  std::uint64_t start_ns = 0;
  std::uint64_t length_ns = 0;
  std::uint64_t stream = 0;
  std::uint64_t event = 0;
  std::uint32_t site = 0;          ///< Only for a call that may have blocked, or that failed.
  std::uint32_t result = 0;        ///< A CUresult.
  std::uint64_t cpu_start_ns = 0;  ///< The thread's CPU clock, for a call that may block.
  std::uint64_t cpu_ns = 0;

  std::uint64_t end_ns() const { return start_ns + length_ns; }
  bool is_sync() const { return kind >= ApiKind::SyncStream && kind <= ApiKind::SyncDevice; }
  bool has(std::uint32_t flag) const { return (flags & flag) != 0; }

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.kind, r.flags, r.thread, r.correlation, r.context, r.name, r.start_ns, r.length_ns,
          r.stream, r.event, r.site, r.result, r.cpu_start_ns, r.cpu_ns);
  }
};

enum class WorkKind : std::uint8_t { Kernel, Memset, Copy };

/// Something that the GPU ran.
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

  std::uint64_t end_ns() const { return start_ns + length_ns; }

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.kind, r.correlation, r.device, r.name, r.start_ns, r.length_ns, r.size, r.from, r.to);
  }
};

/// Names are numbered from 1 in the order of their records.
struct Name {
  std::string text;

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.text);
  }
};

/// A return address, before it is looked up.
struct NativeFrame {
  std::string module;
  std::uint64_t address = 0;  ///< As the module's file has it.
  std::string symbol;         ///< If the module exports one that covers it.

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.module, r.address, r.symbol);
  }
};

/// The user's line behind a call. Sites are numbered like names. A saved recording's sites have
/// been resolved, and have no frames.
struct Site {
  bool python = false;
  std::string file;
  std::uint32_t line = 0;
  std::string function;
  std::string module;   ///< The user's program or plugin, for native code.
  std::string library;  ///< The one that called CUDA.
  std::string text;
  std::vector<NativeFrame> frames;  ///< Innermost first.

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.python, r.file, r.line, r.function, r.module, r.library, r.text, r.frames);
  }
};

enum class NoteKind : std::uint8_t {
  Started,        ///< `number` is the epoch, in nanoseconds of CLOCK_REALTIME.
  Ended,          ///< The process left through exit(), and everything was flushed.
  Lost,           ///< `number` records were dropped.
  UnknownPython,  ///< `text` is its version.
};

struct Note {
  NoteKind kind = NoteKind::Started;
  std::uint64_t number = 0;
  std::string text;

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.kind, r.number, r.text);
  }
};

struct ProcessRecording {
  std::uint64_t epoch_ns = 0;
  bool ended = false;
  std::uint64_t lost = 0;
  std::string unknown_python;
  std::vector<std::string> names = {""};
  std::vector<Site> sites = {Site{}};
  std::vector<ApiCall> calls;
  std::vector<Work> work;

  // Under `check`, these stand in for the calls and the work.
  std::map<std::uint32_t, HazardSighting> sightings;  ///< By number.
  std::array<std::uint64_t, kCountedKinds> counts = {};

  bool has_any_call() const {
    return !calls.empty() || !sightings.empty() || counts != decltype(counts){};
  }
};

/// The GPU's clock, as the tracer sampled it. Its time counts from the start of the run.
struct ClockSample {
  std::uint64_t at_ns = 0;
  std::uint32_t mhz = 0;

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.at_ns, r.mhz);
  }
};

/// One start of the program, with every process of it that used CUDA.
struct RunRecording {
  std::uint64_t start_ns = 0;  ///< Of CLOCK_REALTIME.
  std::uint32_t exit_status = 0;
  std::uint32_t signal = 0;  ///< The one that ended it, if any.
  bool stopped = false;      ///< By --seconds or Ctrl-C.
  std::vector<ClockSample> clocks;
  std::vector<ProcessRecording> processes;  ///< Written as records of their own.

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.start_ns, r.exit_status, r.signal, r.stopped, r.clocks);
  }
};

}  // namespace jx
