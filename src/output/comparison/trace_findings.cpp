#include "output/comparison/trace_findings.hpp"

#include <set>

#include "base/format.hpp"
#include "base/text.hpp"
#include "core/model/catalogue.hpp"

namespace jx {
namespace {

std::string place_in_source(const std::optional<std::string>& file,
                            const std::optional<int>& line) {
  return file ? strf(" at {}:{}", *file, line.value_or(0)) : "";
}

/// Those about the program. The rest are about the trace or the board, and are judged elsewhere.
std::vector<const Finding*> about_the_program(const TraceReport& report) {
  std::vector<const Finding*> findings;
  for (const Finding& finding : report.findings) {
    const CatalogueEntry* entry = catalogue_entry(finding.id);
    if (finding.severity != Severity::Info &&
        (entry == nullptr || entry->subject <= Subject::Speed))
      findings.push_back(&finding);
  }
  return findings;
}

/// How many frames fit in a trace says nothing of a frame. A full GPU, or a longer wait for it, is
/// also what removing the last bottleneck looks like.
bool is_harmless(const Finding& finding, const TraceReport& base, FrameChange frame) {
  // With one limit gone, the next shows.
  if (frame == FrameChange::SurelyFaster && finding.severity != Severity::Error) return true;
  const bool frame_grew = frame == FrameChange::Grew;
  const bool is_gpu_bound = finding.id == "gpu-saturated" || finding.id == "spin-wait";
  // A base that has no account of its frames was never searched for these.
  static const std::set<std::string> need_account = {
      "cpu-bound", "slow-frames", "slow-stage", "shared-stream", "shared-gpu", "slow-host-read"};
  if (base.loops.empty() && need_account.count(finding.id) != 0 && !frame_grew) return true;
  return finding.id == "warm-up" || (is_gpu_bound && !frame_grew);
}

}  // namespace

void compare_findings(const TraceReport& base, const TraceReport& now,
                      const std::vector<RowPair<LineTotals>>& lines, FrameChange frame,
                      std::vector<CompareRow>& rows) {
  std::map<std::string, std::string> moved_to;
  for (const RowPair<LineTotals>& pair : lines) {
    if (pair.base == nullptr) continue;
    moved_to[place_in_source(pair.base->file, pair.base->line)] =
        pair.now != nullptr ? place_in_source(pair.now->file, pair.now->line) : " removed";
  }
  const std::vector<const Finding*> of_base = about_the_program(base);
  const std::set<const Finding*> in_base(of_base.begin(), of_base.end());
  const auto same_line = [&](const Finding& finding) {
    const std::string place = place_in_source(finding.file, finding.line);
    const bool moved = in_base.count(&finding) != 0 && moved_to.count(place) != 0;
    return finding.id + (moved ? moved_to.at(place) : place);
  };
  // A finding that left one line as it came to another is not new: the wait has moved.
  const auto pairs = Pairing<Finding>(of_base, about_the_program(now))
                         .by(same_line)
                         .by([](const Finding& finding) { return finding.id; })
                         .pairs();
  std::map<std::string, int> uses;
  for (const RowPair<Finding>& pair : pairs) {
    if ((pair.base != nullptr) == (pair.now != nullptr)) continue;
    const Finding& finding = pair.now != nullptr ? *pair.now : *pair.base;
    CompareRow row{finding.id + place_in_source(finding.file, finding.line), Verdict::Fixed};
    if (const int use = ++uses[row.id]; use > 1) row.id += strf(" ({})", use);
    if (pair.now != nullptr) {
      row.verdict = is_harmless(finding, base, frame) ? Verdict::Added : Verdict::NewFinding;
      row.note = trim(finding.message + " " + finding.advice);
    } else if (frame == FrameChange::Grew) {
      row.verdict = Verdict::Removed;
      row.note = "it may only be a smaller share of a longer frame";
    }
    rows.push_back(row);
  }
}

}  // namespace jx
