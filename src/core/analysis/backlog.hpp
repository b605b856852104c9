#pragma once

#include <set>

#include "core/analysis/call_split.hpp"

namespace jx {

/// CUPTI places GPU times on the host's clock by interpolation, which can be a little off.
constexpr std::uint64_t kClockSlackNs = 100000;

/// The work that a call depends on and that was unfinished when the call began.
class Backlog {
 public:
  Backlog(const Call& call, const WorkWindow& window, const WorkNames& names)
      : call_(call), window_(window), names_(names) {}

  /// Work that is not timed is taken to last until the next that is, or else until `open_end_ns`.
  void add(Position last, std::uint64_t open_end_ns);

  /// Any of `lines` may have launched all of the work, so each is given all of its time.
  void add(const Work& done, std::uint32_t thread, const std::set<std::string_view>& lines = {});

  /// The call was held until `ns`. If that is long after the last of the work, it waited for work
  /// of which there is no record, such as a DLA's. A thread that merely lost its core can seem to,
  /// so a short time counts only if `is_expected`.
  void add_unseen_until(std::uint64_t ns, bool is_expected);

  CallSplit split() const;

 private:
  void add_timed(const Node& node, std::uint32_t thread, const std::set<std::string_view>& lines,
                 std::uint64_t& next_start_ns);
  void add_if_untimed(const Node& node, std::uint32_t thread, std::uint64_t& next_start_ns);
  std::pair<bool, std::uint64_t> claim_of(const Work& done) const;
  void note(GpuWork item, std::uint32_t thread);
  void note_sharing(const Node& node);
  std::vector<Span> holes_in(const Span& wait) const;
  Span span() const { return Span::of_ns(call_.start_ns, call_.end_ns()); }

  const Call& call_;
  const WorkWindow& window_;
  const WorkNames& names_;
  std::vector<GpuWork> work_;
  double own_end_us_ = 0;
  double foreign_end_us_ = 0;
  std::uint32_t foreign_thread_ = 0;
  bool was_held_ = false;
  double shared_us_ = 0;
  std::uint32_t shared_thread_ = 0;
  const Work* last_kernel_ = nullptr;
  const Work* last_copy_ = nullptr;
};

}  // namespace jx
