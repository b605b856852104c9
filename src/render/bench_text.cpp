#include "render/bench_text.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "render/envelope_text.hpp"

namespace jx {
namespace {

std::string split_note(const BenchRow& row) {
  const Split& split = row.attribution->blocking.split;
  const std::string wait = format_duration(split.wait_us);
  if (row.crossing == Crossing::StagedCopy) {
    return strf("{} wait + {} transfer and overhead", wait, format_duration(split.ceiling_us()));
  }
  return strf("{} wait + {} transfer + {} overhead", wait, format_duration(split.transfer_us),
              format_duration(split.overhead_us));
}

std::string stage_note(const BenchRow& row, Stage stage) {
  if (stage == Stage::Inference) return "a small network that stands in for your model";
  if (stage == Stage::Transfer) return split_note(row);
  if (stage == Stage::Consume) return "the CPU reads every byte";
  return "";
}

Table stage_table(const BenchRow& row) {
  Table table{{"Stage, " + row.strategy, "CPU timer", "CUDA events"}};
  for (const StageFigures& stage : row.attribution->stages) {
    table.rows.push_back({{name_of(stage.stage), format_duration(stage.cpu_timer_us),
                           stage.events_us ? format_duration(*stage.events_us) : "-"},
                          stage_note(row, stage.stage)});
    if (stage.stage == Stage::Transfer) {
      table.rows.push_back(
          {{"  after a sync", format_duration(row.attribution->blocking.after_sync_us), ""},
           "the same call, with nothing left to wait for"});
    }
  }
  return table;
}

std::string place_of(const BenchRow& row, const std::vector<BenchRow>& rows) {
  const auto sharing = std::count_if(rows.begin(), rows.end(), [&](const BenchRow& other) {
    return other.ranking && other.ranking->rank == row.ranking->rank;
  });
  return std::to_string(row.ranking->rank) + (sharing > 1 ? "=" : "");
}

Table ranking_table(const std::vector<BenchRow>& rows) {
  Table table{{"#", "Strategy", "Consumed", "p99", "Delivered", "GB/s", "CPU time", "1st frame",
               "Whole frame"},
              2};
  for (const BenchRow* row : by_rank(rows)) {
    if (!row->ranking) {
      const bool bad = row->status == RowStatus::WrongMask || row->status == RowStatus::Failed;
      const std::string why = row->reason && !bad ? ": " + *row->reason : "";
      table.rows.push_back(
          {{"-", row->strategy}, name_of(row->status) + why, bad ? Tone::Bad : Tone::Plain});
      continue;
    }
    const RankingFigures& figures = *row->ranking;
    table.rows.push_back(
        {{place_of(*row, rows), row->strategy, format_duration(figures.consumed_us.median),
          format_duration(figures.consumed_us.p99), format_duration(figures.delivered_us.median),
          strf("{:.2f}", figures.gb_per_s), format_duration(figures.cpu_us),
          format_duration(figures.first_frame_us),
          row->attribution ? format_duration(row->attribution->frame_us.median) : "-"}});
  }
  return table;
}

std::string workload_sentence(const BenchConfig& config) {
  const Shape& shape = config.shape;
  std::vector<std::string> parts = {
      strf("{} {}", format_size2d(shape.frame),
           config.image ? "from " + config.image->path : "generated scene"),
      strf("{}x{}x{} logits{}", shape.classes, shape.grid.height, shape.grid.width,
           config.logits ? " from " + config.logits->path : ""),
      name_of(config.wait) + " waits"};
  if (config.inference_us == 0) parts.emplace_back("no inference");
  if (config.fps) parts.push_back(strf("{:g} fps", *config.fps));
  return join(parts, ", ") + ".";
}

std::string effort_sentence(const BenchReport& report) {
  std::uint64_t masks = 0;
  std::size_t runs = 0;
  for (const BenchRow& row : report.results) {
    masks += row.masks_verified;
    runs = std::max(runs, row.runs.size());
  }
  return strf("{}, {} verified.", count_of(runs, "run"), count_of(masks, "mask"));
}

}  // namespace

void write_bench(Page& page, const BenchReport& report) {
  if (!report.complete) {
    page.paragraph("Incomplete: this benchmark ended before all its runs were done.", Tone::Bad);
    page.gap();
  }
  write_findings(page, report.findings);
  if (const BenchRow* row = attributed_row(report.results)) {
    page.table(stage_table(*row));
    page.gap();
  }
  page.table(ranking_table(report.results));
  page.paragraph(
      "From logits ready until the mask is delivered, and until the CPU has consumed it. = is a "
      "tie.");
  page.gap();
  page.paragraph(strf("Measured on {}.", machine_phrase(report.machine)));
  page.paragraph(workload_sentence(report.config) + " " + effort_sentence(report));
}

}  // namespace jx
