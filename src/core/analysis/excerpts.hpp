#pragma once

#include "core/analysis/timeline_view.hpp"

namespace jx {

/// A call with the GPU's work for it, or a stretch between two calls, whose kind is Other.
struct ExcerptStep : TimedCall {
  bool is_asleep = false;
  bool ends_frame = false;  ///< It takes no time, and only marks the place.
  std::uint32_t pieces = 0;
  Span work = {};              ///< From the start of the first piece to the end of the last.
  std::uint64_t size = 0;      ///< Of the largest piece, as in Work.
  bool blocks_inside = false;  ///< It is a graph that downloads to pageable memory.
  MemoryKind from = MemoryKind::Device;
  MemoryKind to = MemoryKind::Device;
};

/// All that one process did in some neighbouring frames of a loop.
struct Excerpt {
  /// These first frames only fill the GPU's queues as they were, and are not counted.
  static constexpr std::size_t kLeadIn = 2;

  std::vector<std::vector<ExcerptStep>> crews;  ///< The loop's own comes first.
  double start_us = 0;
  double counted_us = 0;
  double counted_frames = 0;
  double foreign_work_us = 0;  ///< What the program's other processes ran meanwhile.
};

/// An even choice among some of a loop's frames, of a bounded size.
class ExcerptGroup {
 public:
  /// Counts some frames, and returns their number, by which `keeps` goes.
  std::uint64_t count(double us, std::size_t frames, std::size_t calls);
  bool keeps(std::uint64_t number) const { return number % stride_ == 0; }
  void keep(std::uint64_t number, Excerpt excerpt);

  /// Adds a later run's.
  void add(ExcerptGroup other);

  const std::map<std::uint64_t, Excerpt>& kept() const { return kept_; }
  double counted_us() const { return counted_us_; }

  /// Each excerpt, with how many times it has to be taken for them to add up to the time that was
  /// counted, and as nearly as they can to the frames.
  std::vector<std::pair<const Excerpt*, double>> weighted() const;

 private:
  void thin();

  std::map<std::uint64_t, Excerpt> kept_;
  std::uint64_t counted_ = 0;
  std::uint64_t stride_ = 1;
  std::size_t most_calls_ = 1;
  double counted_us_ = 0;
  double counted_frames_ = 0;
};

/// The frames that are kept to be replayed.
struct Excerpts {
  static constexpr std::size_t kMostCallsInFrame = 8000;
  static constexpr std::size_t kMostCrews = 6;

  /// The second group has the rare, very long frames, which an even choice would miss.
  std::array<ExcerptGroup, 2> groups;
  bool is_too_large = false;

  /// `ends_us` has the start of the first frame and the end of each. What came before `from_us` has
  /// left the timeline.
  void add(TimelineView& view, std::uint32_t crew, std::vector<double> ends_us, double from_us);

  /// Adds a later run's.
  void add(Excerpts other);
};

}  // namespace jx
