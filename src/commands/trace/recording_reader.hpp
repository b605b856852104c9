#pragma once

#include "core/analysis/frame_counter.hpp"
#include "core/analysis/trace_analysis.hpp"
#include "core/model/record_decoding.hpp"
#include "output/report/check_report.hpp"

namespace jx {

/// Takes the one stream of records that `trace` and `check` make, from a live run or from a file,
/// and keeps what a report needs.
class RecordingReader {
 public:
  explicit RecordingReader(AnalysisOptions options = {}) : analyser(std::move(options)) {}

  /// Throws InputError for a damaged record. One of an unknown kind is skipped and counted.
  void take(const RawRecord& record);

  /// Ends the last run, for a recording that does not say so itself.
  void end_run();

  // Each of these two has the tool, the machine and the configuration, and no results.
  std::optional<TraceReport> trace_setup;
  std::optional<CheckReport> check_setup;

  std::deque<RecordedRun> runs;
  TraceAnalyser analyser;
  std::optional<FrameCounter> counter;  ///< If there is one, it is given the calls too.
  bool is_whole = false;
  std::uint64_t skipped = 0;

 private:
  void take_setup(const std::string& json);
  void take_run(const RecordedRun& run);
  void take_note(const Note& note);
  void take_for_process(const RawRecord& record);
  void take_call(Call call);
  void take_work(const Work& work);
  template <class SampleOrRange>
  void take_of_thread(const SampleOrRange& record);
  void take_sighting(const HazardSighting& sighting);

  bool run_is_open_ = false;
  RecordedProcess* process_ = nullptr;
};

}  // namespace jx
