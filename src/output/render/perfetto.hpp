#pragma once

#include <functional>
#include <map>

#include "output/render/formats.hpp"

namespace jx {

/// Writes Chrome's trace-event JSON, which ui.perfetto.dev opens, a piece at a time. An arrow joins
/// each blocking call to the work that it waited for.
class PerfettoWriter {
 public:
  explicit PerfettoWriter(std::function<void(std::string_view)> write) : write_(std::move(write)) {}

  /// Adds to the process with this name, which is a new one unless it was the last.
  void add_timeline(const std::string& process, const Lanes& lanes);

  /// Adds a report's median frames. Throws InputError if it has none.
  void add_report(const Shown& shown);

  void finish();

 private:
  struct Slice;
  struct Track {
    int id;
    std::int64_t free_from_ns;
  };

  void add(const std::string& fields, int track);
  int track_for(const std::string& lane, const Slice& slice);
  const std::string& quoted(const std::string& name);
  Slice add_slice(const std::string& lane, const std::string& name, const char* category,
                  const Span& span, const std::string& arguments);
  Slice add_call(const LaneCall& call, const Lanes& lanes);
  void add_arrow(const Slice& work, const Slice& call);

  std::function<void(std::string_view)> write_;
  std::string out_ = R"({"displayTimeUnit":"ns","traceEvents":[)";
  const char* separator_ = "\n";
  std::map<std::string, std::vector<Track>> tracks_;
  std::map<std::string, std::string> quoted_;
  std::string process_name_;
  int process_ = 0;
  int last_track_ = 1000000;  // A thread with its process's number would be taken for the process.
  std::uint64_t last_arrow_ = 0;
};

}  // namespace jx
