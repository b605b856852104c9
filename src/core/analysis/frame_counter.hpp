#pragma once

#include "core/analysis/frame_loop.hpp"

namespace jx {

struct FrameCount {
  std::uint64_t frames = 0;
  double fps = 0;  ///< Of the last second or so.
};

/// Counts the main loop's steady frames while the program runs. It goes by the calls alone, since
/// the GPU's times come late, and under `check` never.
class FrameCounter {
 public:
  explicit FrameCounter(LoopRules rules) : rules_(std::move(rules)) {}

  /// Times count from `offset_ns` into the run.
  void add(const RecordedProcess& process, std::uint64_t offset_ns, const Call& call);
  void add(const RecordedProcess& process, std::uint64_t offset_ns, const NamedRange& range);

  /// Only a loop that launches kernels counts, so that loading a model does not.
  FrameCount count();

 private:
  struct Process {
    ThreadNumbers threads;
    std::vector<Visit> places = {};  // by site
  };
  struct Thread {
    bool launched = false;
    std::uint32_t path = 0;  // Of its last launch.
  };

  Process& process_of(const RecordedProcess& process);

  LoopRules rules_;
  Index index_;
  Timeline timeline_;
  Crews crews_;
  std::map<const RecordedProcess*, Process> processes_;
  std::map<std::uint32_t, Thread> threads_;
  std::map<std::uint32_t, LoopSoFar> dropped_;  // Each crew's frames that have left the timeline.
  FrameCount last_;
};

}  // namespace jx
