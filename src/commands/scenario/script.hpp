#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/units.hpp"
#include "core/model/call.hpp"
#include "output/report/scenario_report.hpp"

namespace jx {

// A script as it was written, with names resolved to indices. docs/scripts.md is its manual.

namespace limits {
constexpr std::size_t kScriptBytes = kMiB;
constexpr std::size_t kVariants = 32;
constexpr std::size_t kDeclarations = 32;  // of each kind
constexpr std::size_t kContexts = 4;
constexpr int kRingSlots = 16;
constexpr int kBufferSide = 32768;
constexpr std::uint64_t kTotalBytes = 512 * kMiB;
constexpr std::uint64_t kBytesTouched = 16 * kGiB;
constexpr std::size_t kKernelInputs = 4;
constexpr int kRepeat = 1000;
constexpr int kNesting = 4;
constexpr std::size_t kSteps = 10000;  // with repeats written out
constexpr double kKernelUs = 500e3;    // well inside a Nano's display watchdog
constexpr double kTotalUs = 30e6;
}  // namespace limits

/// The first is the main process's primary context.
struct ContextDeclaration {
  std::string name;
  bool own_process = false;
};

/// A thread or an event.
struct Declaration {
  std::string name;
  std::size_t context = 0;
};

struct StreamDeclaration : Declaration {
  StreamKind kind = StreamKind::Blocking;
};

// The streams that need no declaration. Which stream they are depends on the thread.
constexpr std::size_t kDefaultStream = 0;
constexpr std::size_t kPerThreadStream = 1;

/// Who fills a buffer between its release and its next acquire.
enum class Source { None, Camera, Egl };

template <>
struct EnumNames<Source> {
  static constexpr const char* kWhat = "source";
  static std::vector<std::string> names() { return {"none", "camera", "egl"}; }
};

struct BufferDeclaration : Declaration {
  MemoryKind memory = MemoryKind::Device;
  Size2d size;    ///< Bytes in a row, and rows.
  int slots = 1;  ///< Two or more slots make a ring.
  Source source = Source::None;

  /// A frame from EGL is NV12: full-size luma, then half as many rows of interleaved chroma.
  int planes() const { return source == Source::Egl ? 2 : 1; }
  Size2d plane_size(int plane) const { return {size.width, size.height / (plane + 1)}; }
};

/// Counts all the buffer's slots and planes.
std::uint64_t bytes_of(const BufferDeclaration& buffer);

/// "frames[i-1].y[0:540]"
struct Operand {
  std::string text;
  std::size_t buffer = 0;
  bool follows_counter = false;
  int slot = 0;  ///< With follows_counter, the slot is added to the counter.
  int plane = 0;
  int first_row = 0;
  int rows = 0;
};

enum class Verb {
  Launch,
  Copy,
  Attach,
  Record,
  Wait,
  Sync,
  Query,
  Read,
  Write,
  Sleep,
  Time,
  Repeat,
  Acquire,
  Release,
  Allocate,
  Free,
};

template <>
struct EnumNames<Verb> {
  static constexpr const char* kWhat = "step";
  static std::vector<std::string> names() {
    return {"launch", "copy",  "attach", "record", "wait",    "sync",    "query",    "read",
            "write",  "sleep", "time",   "repeat", "acquire", "release", "allocate", "free"};
  }
};

struct Step {
  Verb verb = Verb::Sync;
  int number = 0;     ///< Steps count from 1, in the order written.
  std::string place;  ///< The step's path in the file, for errors.
  std::size_t thread = 0;
  std::string name;  ///< The kernel's or the timer's name.
  /// None for a blocking copy, a device sync, a CPU timer and a release from the host.
  std::optional<std::size_t> stream;
  std::optional<std::size_t> event;
  std::vector<Operand> reads;
  std::optional<Operand> target;  ///< What the step writes, attaches, acquires and so on.
  double duration_us = 0;
  Attachment attachment = Attachment::Global;
  bool flat = false;
  bool faults = false;
  bool once = false;
  int times = 0;
  std::vector<Step> body;
};

struct Variant {
  std::string name;
  Role role = Role::Broken;
  std::string summary;
  std::map<Target, std::vector<std::string>> expected;  ///< Sorted finding ids, for every target.
  bool lucky = false;

  std::vector<ContextDeclaration> contexts;
  std::vector<Declaration> threads;
  std::vector<StreamDeclaration> streams;
  std::vector<Declaration> events;
  std::vector<BufferDeclaration> buffers;
  std::vector<Step> steps;

  /// 0 for the main process, and otherwise the context that has the process to itself.
  std::size_t process_of(std::size_t context) const {
    return contexts[context].own_process ? context : 0;
  }
};

struct Script {
  Story story;
  std::string text;
  std::vector<Variant> variants;
};

template <class Named>
std::vector<std::string> names_in(const std::vector<Named>& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Named& item : items) names.push_back(item.name);
  return names;
}

}  // namespace jx
