#pragma once

#include <array>
#include <deque>
#include <map>

#include "core/model/sighting.hpp"
#include "core/model/site.hpp"

namespace jx {

// The records that go with a process's calls and work. Each lists its fields once, in `fields`, for
// both writing and reading. Fields and enumerators are only ever added at the end.

/// Past this many names, or sites, a process's new ones go unrecorded, so that memory stays flat.
constexpr std::size_t kMostNamesOrSites = 50000;

/// A record that is one string. A process's names are numbered from 1 in the order of theirs.
struct Text {
  std::string text;

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.text);
  }
};

enum class NoteKind : std::uint8_t {
  Started,        ///< A new process's records follow. `number` is its epoch, on CLOCK_REALTIME.
  Ended,          ///< The process left through exit() or _exit(), and everything was flushed.
  Lost,           ///< `number` records were dropped.
  UnknownPython,  ///< `text` is its version.
  Resumed,        ///< The records of the run's process `number`, counted from 0, follow.
};

struct Note {
  NoteKind kind = NoteKind::Started;
  std::uint64_t number = 0;
  std::string text = {};

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.kind, r.number, r.text);
  }
};

/// All that is kept of a process. Its calls and work pass through a RunGraph, and are not kept.
struct RecordedProcess {
  std::uint64_t epoch_ns = 0;
  bool ended = false;
  std::uint64_t calls = 0;
  std::uint64_t lost = 0;
  std::string unknown_python;
  std::vector<std::string> names = {""};
  std::vector<Site> sites = {Site{}};
  std::map<std::uint32_t, HazardSighting> sightings;  ///< By number.
  std::array<std::uint64_t, kCountedKinds> counts = {};

  bool was_checked() const { return !sightings.empty() || counts != decltype(counts){}; }
};

/// The GPU's clock, as the tool sampled it. The time counts from the start of the run.
struct ClockSample {
  std::uint64_t at_ns = 0;
  std::uint32_t mhz = 0;

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.at_ns, r.mhz);
  }
};

/// Why a process of the program's was not seen to its end.
enum class Fate : std::uint8_t {
  NotFollowed,   ///< It outlived the program, and had not used CUDA.
  StillRunning,  ///< It used CUDA, and we could not stop it.
  Killed,        ///< It used CUDA, and was gone before our stop without having said that it ended.
  Unwritten,     ///< It could not write all of its records.
};

struct UnfinishedProcess {
  Fate fate = Fate::NotFollowed;
  std::uint32_t pid = 0;
  std::string name = {};
  std::string cause = {};  ///< For Unwritten, in the system's words.

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.fate, r.pid, r.name, r.cause);
  }
};

/// One start of the program, with every process of it that used CUDA.
struct RecordedRun {
  std::uint64_t start_ns = 0;  ///< On CLOCK_REALTIME.
  std::uint32_t exit_status = 0;
  std::uint32_t signal = 0;  ///< The signal that ended the program, if any.
  bool stopped = false;      ///< By --seconds or an interrupt.
  std::vector<ClockSample> clocks = {};
  std::string why_empty = {};     ///< Why nothing was recorded, if nothing was.
  std::string why_bypassed = {};  ///< Why calls can have gone round us, if they can.
  bool has_own_profiler = false;  ///< The program wanted CUPTI too.
  bool exited_first = false;  ///< The program had exited before the stop, which was of the rest.
  bool has_unread_records = false;  ///< The user interrupted the analysis.
  std::vector<UnfinishedProcess> unfinished = {};
  std::vector<Text> neighbours = {};  ///< The names of other processes that were using CUDA.
  std::deque<RecordedProcess> processes = {};  ///< Each has records of its own.

  std::uint64_t total_of(Counted kind) const {
    std::uint64_t total = 0;
    for (const RecordedProcess& process : processes)
      total += process.counts.at(static_cast<std::size_t>(kind));
    return total;
  }

  /// How far into the run the process's clock starts.
  std::uint64_t offset_ns_of(const RecordedProcess& process) const {
    constexpr std::uint64_t kLatestNs = std::uint64_t{1} << 53U;
    return process.epoch_ns > start_ns ? std::min(process.epoch_ns - start_ns, kLatestNs) : 0;
  }

  bool failed() const { return (!stopped || exited_first) && (signal != 0 || exit_status != 0); }

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.start_ns, r.exit_status, r.signal, r.stopped, r.clocks, r.why_empty, r.why_bypassed,
          r.has_own_profiler, r.exited_first, r.has_unread_records, r.unfinished, r.neighbours);
  }
};

}  // namespace jx
