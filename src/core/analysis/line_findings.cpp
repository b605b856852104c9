#include "base/format.hpp"
#include "base/units.hpp"
#include "core/analysis/blocking_advice.hpp"
#include "core/analysis/frame_loop.hpp"
#include "core/analysis/remedies.hpp"
#include "core/analysis/trace_findings.hpp"

namespace jx {
namespace {

// docs/trace.md states each threshold. They are meant to leave a healthy program alone.
class LineRules {
 public:
  LineRules(const TraceEvidence& all, std::size_t index, std::vector<Finding>& findings)
      : all_(all),
        line_(all.lines[index]),
        evidence_(all.of_line[index]),
        findings_(findings),
        calls_(static_cast<double>(line_.calls)),
        bytes_each_(line_.bytes / line_.calls) {}

  void apply() {
    billed_wait();
    uncached_read();
    // With no steady state, these would be told of start-up.
    if (all_.frames < kEnoughFrames) return;
    pageable_copy();
    small_copies();
    allocation();
    device_sync();
    spinning();
    computing();
  }

 private:
  bool is(unsigned kind) const { return (evidence_.kinds & kind) != 0; }
  bool matters(double us, double share) const { return us >= share * all_.steady_us; }
  std::string each(double us) const { return format_duration(us / calls_); }
  std::string per_frame(double us) const { return format_duration(us / all_.frames); }
  bool reads_pinned_uncached() const {
    return all_.device && all_.device->pinned_is_cpu_uncached();
  }

  void add(const char* id, double at_stake_us, const std::string& message,
           const std::string& advice) {
    findings_.push_back(warning(id, &line_, at_stake_us, message, advice));
  }

  void billed_wait() {
    // A timer round a line that makes several calls sees them together.
    const bool several = all_.frames > 0 && calls_ > 1.5 * all_.frames;
    const double passes = several ? all_.frames : calls_;
    const BlockingCall call{line_.id + (several ? " in each frame" : ""), line_.blocked_us / passes,
                            per_call(line_.split, passes), line_.ceiling_us.has_value()};
    if (line_.bytes == 0 || !is_mostly_wait(call) || !matters(line_.split.wait_us, 0.05)) return;
    const Finding finding = explain_blocking_call(call);
    add(finding.id.c_str(), line_.split.wait_us, finding.message,
        remedy_for(Remedy::TimeWithEvents, line_) +
            " A sync before this line only moves the wait.");
  }

  void pageable_copy() {
    const double copying_us = line_.split.ceiling_us();
    if (line_.memory != MemoryKind::Pageable || bytes_each_ < 256 * kKiB ||
        copying_us / calls_ < 200 || !matters(copying_us, 0.1)) {
      return;
    }
    const bool downloads = line_.direction == Direction::ToHost;
    const bool uncached = downloads && reads_pinned_uncached();
    add("pageable-copy", copying_us,
        strf(
            "Here the copy is real: {} {} {} pageable memory for {} a call, which is the most that "
            "other memory can save. 'jetson-xfer bench --like' on this report measures how much.",
            line_.id, downloads ? "downloads" : "uploads",
            format_bytes(bytes_each_) + (downloads ? " to" : " from"), each(copying_us)),
        uncached ? "This board's CPU reads page-locked memory uncached, which would cost more than "
                   "it saves. " +
                       remedy_for(Remedy::ReadManaged, line_)
                 : remedy_for(downloads ? Remedy::PinDownload : Remedy::PinUpload, line_));
  }

  void uncached_read() {
    if (!reads_pinned_uncached()) return;
    const bool downloads = line_.direction == Direction::ToHost &&
                           line_.memory == MemoryKind::Pinned && bytes_each_ >= 64 * kKiB;
    const bool may_be_mapped = all_.has_pinned_memory && !line_.ceiling_us &&
                               is(visit_kind::kSync) && all_.loop && all_.loop->marker == line_.id;
    if (!downloads && !may_be_mapped) return;
    add("slow-host-read", 0,
        strf("This board's CPU reads pinned and mapped memory uncached, which can be 7 to 12 times "
             "slower. {} The read itself was not timed.",
             downloads ? line_.id + " downloads into such memory."
                       : "The program has such memory, and may read it after " + line_.id + "."),
        "If the CPU reads all of it, download to ordinary memory. Or: " +
            remedy_for(Remedy::ReadManaged, line_));
    findings_.back().basis = Basis::Rule;
  }

  void small_copies() {
    const double copying_us = line_.split.ceiling_us();
    if (line_.bytes == 0 || bytes_each_ > 4 * kKiB || calls_ < 20 * all_.frames ||
        !matters(copying_us, 0.05)) {
      return;
    }
    add("many-small-copies", copying_us,
        strf("{} makes {:.0f} copies of {} a frame. Each takes only {}, and together they take {}.",
             line_.id, calls_ / all_.frames, format_bytes(bytes_each_), each(copying_us),
             per_frame(copying_us)),
        remedy_for(Remedy::BatchCopies, line_));
  }

  void allocation() {
    if (evidence_.allocations < 0.5 * all_.frames || evidence_.allocating_us / all_.frames < 50 ||
        !matters(evidence_.allocating_us, 0.02)) {
      return;
    }
    add("allocation-in-loop", evidence_.allocating_us,
        strf("{} allocates or frees in the loop, for {} a frame, of which {} is waiting for the "
             "device's other work.",
             line_.id, per_frame(evidence_.allocating_us), per_frame(evidence_.allocating_wait_us)),
        remedy_for(Remedy::AllocateOnce, line_));
  }

  void device_sync() {
    if (!is(visit_kind::kDeviceSync) || evidence_.foreign_wait_us / calls_ < 1000 ||
        !matters(evidence_.foreign_wait_us, 0.05)) {
      return;
    }
    add("device-wide-sync", evidence_.foreign_wait_us,
        strf(
            "{} synchronises the whole device, from {}. Once its own work is done it waits {} more "
            "a call, for thread {}'s{}.",
            line_.id, line_.library, each(evidence_.foreign_wait_us), evidence_.foreign_thread,
            shares_of_wait(line_.split)),
        remedy_for(Remedy::SyncOwnStream, line_));
  }

  void spinning() {
    const double burnt_us = std::min(line_.cpu_us, line_.split.wait_us);
    if (!is(visit_kind::kSync | visit_kind::kCopy) || line_.split.wait_us / calls_ < 8000 ||
        line_.cpu_us < 0.8 * line_.blocked_us || !matters(burnt_us, 0.5)) {
      return;
    }
    // It is CPU time and not frame time, so it ranks below whatever made the line wait.
    add("spin-wait", burnt_us / 2,
        strf("{} {} while it waits, and burns {} of CPU time a call.", line_.id,
             is(visit_kind::kPoll) ? "polls" : "spins", each(burnt_us)),
        remedy_for(Remedy::BlockingWait, line_) +
            " That frees the core and adds a wake-up to each frame; 'jetson-xfer bench --wait "
            "block' "
            "measures it.");
  }

  void computing() {
    const double cpu_us = evidence_.computing_after_us;
    if (cpu_us / all_.frames < 1000 || !matters(cpu_us, 0.5) || matters(all_.gpu_busy_us, 0.5))
      return;
    add("cpu-bound", cpu_us,
        strf("Neither the GPU nor a copy is the limit. After {} the CPU computes for {} a frame, "
             "with no CUDA call.",
             line_.id, per_frame(cpu_us)),
        "Profile that CPU code, or do its work on the GPU before the download. Keep its order: "
        "argmax "
        "before a resize gives another mask.");
  }

  const TraceEvidence& all_;
  const LineTotals& line_;
  const LineEvidence& evidence_;
  std::vector<Finding>& findings_;
  double calls_;
  std::uint64_t bytes_each_;
};

}  // namespace

void add_line_findings(const TraceEvidence& evidence, std::size_t line,
                       std::vector<Finding>& findings) {
  if (evidence.lines[line].calls > 0) LineRules(evidence, line, findings).apply();
}

}  // namespace jx
