#pragma once

#include "core/analysis/recurring_call.hpp"

namespace jx {

struct FrameCount {
  std::uint64_t frames = 0;
  double fps = 0;  ///< Of the last second or so.
  double steady_us = 0;
};

/// The calls by which a guest can count the main loop's frames.
struct FrameEnd {
  const RecordedProcess* process = nullptr;
  std::vector<std::uint32_t> sites;
  RecurringCall call;
  std::string line;  ///< Its id.
  std::string text;
};

/// Counts the main loop's steady frames while the program runs. It does without the GPU's times,
/// since they come late, and under `check` never.
class FrameCounter {
 public:
  explicit FrameCounter(LoopRules rules) : rules_(std::move(rules)) {}

  /// Times count from `offset_ns` into the run.
  void add(const RecordedProcess& process, std::uint64_t offset_ns, const Call& call);
  void add(const RecordedProcess& process, std::uint64_t offset_ns, const NamedRange& range);
  void add(const RecordedProcess& process, std::uint64_t offset_ns, const ThreadSample& sample);

  /// Only a loop that launches kernels counts, so that loading a model does not.
  FrameCount count();

  /// For the loop of the last count. Nothing if it has no recurring call.
  std::optional<FrameEnd> frame_end();

 private:
  struct Process {
    ThreadNumbers threads;
    std::uint32_t number = 0;
    std::vector<Visit> places = {};  // by site
    std::map<std::uint32_t, std::uint32_t> sampled_paths = {};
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
  std::optional<FoundLoop> main_;
};

}  // namespace jx
