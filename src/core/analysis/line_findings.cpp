#include "base/units.hpp"
#include "core/analysis/blocking_advice.hpp"
#include "core/analysis/frame_loop.hpp"
#include "core/analysis/trace_findings.hpp"

namespace jx {
namespace {

// finding_table.inc states each threshold. They are meant to leave a healthy program alone.
class LineRules {
 public:
  LineRules(const TraceEvidence& all, std::size_t row, std::vector<Finding>& findings)
      : all_(all),
        line_(all.rows[row]),
        tally_(all.tallies[row]),
        findings_(findings),
        calls_(static_cast<double>(line_.calls)),
        bytes_each_(line_.bytes / line_.calls) {}

  void apply() {
    billed_wait();
    uncached_read();
    // With no steady state, the rest would be told of start-up.
    if (all_.frames < kEnoughFrames) return;
    pageable_copy();
    small_copies();
    allocation();
    device_sync();
    spinning();
    computing();
  }

 private:
  bool is(unsigned kind) const { return (tally_.kinds & kind) != 0; }
  bool matters(double us, double share) const {
    return us >= share * (all_.steady_us - all_.stalled_us);
  }
  std::string each(double us) const { return format_duration(us / calls_); }
  std::string per_frame(double us) const { return format_duration(us / all_.frames); }
  bool reads_pinned_uncached() const {
    return all_.device && all_.device->pinned_is_cpu_uncached();
  }

  template <class... Facts>
  void add(Phrase phrase, double at_stake_us, const Facts&... facts) {
    phrase.framework = framework_at(line_, all_.rows);
    findings_.push_back(
        placed(word_finding(phrase, fact("line", line_.id), facts...), &line_, at_stake_us));
  }

  void billed_wait() {
    // A timer round a line that makes several calls sees them together.
    const bool several = all_.frames > 0 && calls_ > 1.5 * all_.frames;
    const double passes = several ? all_.frames : calls_;
    const BlockingCall call{line_.id + (several ? " in each frame" : ""), line_.blocked_us / passes,
                            per_call(line_.split, passes), line_.ceiling_us.has_value()};
    // A script with no loop spends most of its time starting, which is nothing to measure by.
    if (line_.bytes == 0 || !is_mostly_wait(call) ||
        (all_.loop && !matters(line_.split.wait_us, 0.05)))
      return;
    findings_.push_back(placed(explain_blocking_call(call, framework_at(line_, all_.rows)), &line_,
                               line_.split.wait_us));
  }

  void pageable_copy() {
    const double copying_us = line_.split.ceiling_us();
    if (line_.memory != MemoryKind::Pageable || bytes_each_ < 256 * kKiB ||
        copying_us / calls_ < 200 || !matters(copying_us, 0.1)) {
      return;
    }
    const bool downloads = line_.direction == Direction::ToHost;
    add({FindingId::PageableCopy, !downloads                ? "upload"
                                  : reads_pinned_uncached() ? "uncached"
                                                            : ""},
        copying_us, fact("each", each(copying_us)),
        fact("moves",
             strf(downloads ? "downloads {} to" : "uploads {} from", format_bytes(bytes_each_))));
  }

  void uncached_read() {
    if (!reads_pinned_uncached()) return;
    const bool downloads = line_.direction == Direction::ToHost &&
                           line_.memory == MemoryKind::Pinned && bytes_each_ >= 64 * kKiB;
    const bool may_be_mapped = all_.has_pinned_memory && !line_.ceiling_us &&
                               is(visit_kind::kSync) && all_.loop && all_.loop->marker == line_.id;
    if (!downloads && !may_be_mapped) return;
    add({FindingId::SlowHostRead}, 0,
        fact("detail", strf(downloads ? "{} downloads into such memory."
                                      : "The program has such memory, and may read it after {}.",
                            line_.id)));
    findings_.back().basis = Basis::Rule;
  }

  void small_copies() {
    const double copying_us = line_.split.ceiling_us();
    if (line_.bytes == 0 || bytes_each_ > 4 * kKiB || calls_ < 20 * all_.frames ||
        !matters(copying_us, 0.05)) {
      return;
    }
    add({FindingId::ManySmallCopies}, copying_us, fact("copies", calls_ / all_.frames),
        fact("size", format_bytes(bytes_each_)), fact("each", each(copying_us)),
        fact("all", per_frame(copying_us)));
  }

  void allocation() {
    if (tally_.allocations < 0.5 * all_.frames || tally_.allocating_us / all_.frames < 50 ||
        !matters(tally_.allocating_us, 0.02)) {
      return;
    }
    add({FindingId::AllocationInLoop}, tally_.allocating_us,
        fact("all", per_frame(tally_.allocating_us)),
        fact("wait", per_frame(tally_.allocating_wait_us)));
  }

  void device_sync() {
    if (!is(visit_kind::kDeviceSync) || tally_.foreign_wait_us / calls_ < 1000 ||
        !matters(tally_.foreign_wait_us, 0.05)) {
      return;
    }
    add({FindingId::DeviceWideSync}, tally_.foreign_wait_us, fact("library", line_.library),
        fact("wait", each(tally_.foreign_wait_us)), fact("thread", tally_.foreign_thread),
        fact("shares", shares_of_wait(line_.split)));
  }

  void spinning() {
    const double burnt_us = std::min(line_.cpu_us, line_.split.wait_us);
    if (!is(visit_kind::kSync | visit_kind::kCopy) || line_.split.wait_us / calls_ < 8000 ||
        line_.cpu_us < 0.8 * line_.blocked_us || !matters(burnt_us, 0.5)) {
      return;
    }
    // The loss is CPU time and not frame time, so it ranks below whatever made the line wait.
    add({FindingId::SpinWait}, burnt_us / 2, fact("cpu", each(burnt_us)),
        fact("spins", is(visit_kind::kPoll) ? "polls" : "spins"));
  }

  /// Where threads were not sampled, the calls round a stretch are all that is known of it.
  void computing() {
    if (!all_.loops.empty() && all_.loops.front().is_sampled) return;
    const double cpu_us = tally_.computing_after_us;
    if (cpu_us / all_.frames < 1000 || !matters(cpu_us, 0.5) || matters(all_.kernel_us, 0.5))
      return;
    add({FindingId::CpuBound}, cpu_us, fact("cpu", per_frame(cpu_us)));
  }

  const TraceEvidence& all_;
  const LineTotals& line_;
  const LineTally& tally_;
  std::vector<Finding>& findings_;
  double calls_;
  std::uint64_t bytes_each_;
};

}  // namespace

void add_line_findings(const TraceEvidence& evidence, std::size_t row,
                       std::vector<Finding>& findings) {
  if (evidence.rows[row].calls > 0) LineRules(evidence, row, findings).apply();
}

}  // namespace jx
