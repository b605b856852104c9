#include "output/render/bench_text.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/render/engine_text.hpp"
#include "output/render/envelope_text.hpp"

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

std::string stage_note(const BenchRow& row, Stage stage, const BenchConfig& config) {
  if (stage == Stage::Inference && config.model) return "a CPU timer sees only the enqueue";
  if (stage == Stage::Inference) return "a small network that stands in for your model";
  if (stage == Stage::Transfer) return split_note(row);
  if (stage == Stage::Graph) return "the upload and every kernel, replayed as one";
  if (stage == Stage::Consume) {
    if (row.payload == "runs") return "the CPU reads every run";
    return row.payload == "mask" || row.payload == "outputs"
               ? "the CPU reads every byte"
               : "the CPU makes the mask and reads it";
  }
  return "";
}

Table stage_table(const BenchRow& row, const BenchReport& report) {
  Table table{{"Stage, " + row_label(row, report.results), "CPU timer", "CUDA events"}};
  for (const StageFigures& stage : row.attribution->stages) {
    table.rows.push_back({{name_of(stage.stage), format_duration(stage.cpu_timer_us),
                           stage.events_us ? format_duration(*stage.events_us) : "-"},
                          stage_note(row, stage.stage, report.config)});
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

TableRow unranked_row(const BenchRow& row, const std::vector<BenchRow>& rows) {
  const bool bad = row.status == RowStatus::WrongMask || row.status == RowStatus::Failed;
  const std::string why = row.reason && !bad ? ": " + *row.reason : "";
  return {{"-", row_label(row, rows)}, name_of(row.status) + why, bad ? Tone::Bad : Tone::Plain};
}

Table ranking_table(const std::vector<BenchRow>& rows) {
  // Among payloads, what crossed says more than a rate, and longer names leave a column less.
  const bool mixed = std::any_of(rows.begin(), rows.end(), [&](const BenchRow& row) {
    return row.payload != "mask" || row_label(row, rows) != row.strategy;
  });
  Table table{{"#", "Strategy", "Consumed", "p99", "Delivered", mixed ? "Crossed" : "GB/s",
               "CPU time", "1st frame", "Whole frame"},
              2};
  constexpr std::ptrdiff_t kFirstFrameColumn = 7;
  constexpr std::ptrdiff_t kCpuTimeColumn = 6;
  const bool binds =
      std::any_of(rows.begin(), rows.end(), [](const BenchRow& row) { return row.bound; });
  const auto narrow = [&](std::vector<std::string>& cells) {
    if (mixed) cells.erase(cells.begin() + kFirstFrameColumn);
    if (binds) cells.erase(cells.begin() + kCpuTimeColumn);
  };
  narrow(table.headings);
  for (const BenchRow* row : by_rank(rows)) {
    if (!row->ranking) {
      table.rows.push_back(unranked_row(*row, rows));
      continue;
    }
    const RankingFigures& figures = *row->ranking;
    table.rows.push_back(
        {{place_of(*row, rows), row_label(*row, rows), format_duration(figures.consumed_us.median),
          format_duration(figures.consumed_us.p99), format_duration(figures.delivered_us.median),
          mixed ? format_bytes(row->bytes) : strf("{:.2f}", figures.gb_per_s),
          format_duration(figures.cpu_us), format_duration(figures.first_frame_us),
          row->attribution ? format_duration(row->attribution->frame_us.median) : "-"}});
    narrow(table.rows.back().cells);
  }
  return table;
}

void write_ranking(Page& page, const BenchReport& report) {
  page.table(ranking_table(report.results));
  std::string caption =
      report.config.shape.has_mask()
          ? "From logits ready until the mask is delivered, and until the CPU has consumed it."
          : "From outputs ready until they are delivered, and until the CPU has read them.";
  caption += " = is a tie.";
  if (report.config.can_bind()) {
    caption +=
        " In a bound row the network writes that memory itself, and what this adds to its "
        "time is counted.";
  }
  page.paragraph(caption);
  page.gap();
}

void write_uploads(Page& page, const std::vector<BenchRow>& rows) {
  if (rows.empty()) return;
  Table table{{"#", "Upload of " + format_bytes(rows.front().bytes), "Written and moved", "p99",
               "Moved", "CPU time"},
              2};
  for (const BenchRow* row : by_rank(rows)) {
    if (!row->ranking) {
      table.rows.push_back(unranked_row(*row, rows));
      continue;
    }
    const RankingFigures& figures = *row->ranking;
    table.rows.push_back(
        {{place_of(*row, rows), row->strategy, format_duration(figures.consumed_us.median),
          format_duration(figures.consumed_us.p99), format_duration(figures.delivered_us.median),
          format_duration(figures.cpu_us)}});
  }
  page.table(table);
  page.paragraph(
      "From the CPU's first write, and from its last, until the data is in device memory.");
  page.gap();
}

void write_overlap(Page& page, const BenchReport& report) {
  Table table{{strf("{} in flight", report.config.in_flight), "Frames/s", "Latency", "p99",
               "One at a time: frames/s", "Latency"}};
  for (const BenchRow* row : by_rank(report.results)) {
    if (!row->overlapped || !row->attribution) continue;
    const Figure& latency_us = row->overlapped->latency_us;
    const double alone_us = row->attribution->frame_us.median;
    table.rows.push_back(
        {{row_label(*row, report.results), strf("{:.1f}", row->overlapped->frames_per_s),
          format_duration(latency_us.median), format_duration(latency_us.p99),
          strf("{:.1f}", 1e6 / alone_us), format_duration(alone_us)}});
  }
  if (table.rows.empty()) return;
  page.table(table);
  page.paragraph("Whole frames, from their submission until the CPU has consumed the mask.");
  page.gap();
}

void write_recipe(Page& page, const BenchRow& row) {
  page.gap();
  page.paragraph(strf("The recipe for {}. Check what each call returns. The jx:: functions are in "
                      "jetson-xfer's src folder, for you to copy.",
                      row.id),
                 Tone::Strong);
  page.gap();
  for (const std::string& line : row.recipe) page.line(line);
}

std::string workload_sentence(const BenchConfig& config) {
  const Shape& shape = config.shape;
  std::vector<std::string> parts = {
      strf("{} {}", format_size2d(shape.frame),
           config.image ? "from " + config.image->path : "generated scene"),
      strf("{}x{}x{} logits{}", shape.classes, shape.grid.height, shape.grid.width,
           config.logits ? " from " + config.logits->path : ""),
      name_of(config.wait) + " waits"};
  if (config.can_bind()) parts.erase(parts.begin() + (config.model ? 1 : 0), parts.begin() + 2);
  if (config.inference_us == 0 && !config.model) parts.emplace_back("no inference");
  if (config.payloads.size() == 1 && config.payloads[0] != Payload::Uint8 &&
      config.shape.has_mask()) {
    parts.push_back(name_of(config.payloads[0]) + " payload");
  }
  if (config.postprocess == std::vector<Postprocess>{Postprocess::Separate}) {
    parts.emplace_back("separate post-processing");
  }
  if (config.graph) parts.emplace_back("CUDA graphs");
  if (config.fps) parts.push_back(strf("{:g} fps", *config.fps));
  return capitalised(join(parts, ", ")) + ".";
}

std::string effort_sentence(const BenchReport& report) {
  std::uint64_t masks = 0;
  std::size_t runs = 0;
  for (const BenchRow& row : report.results) {
    masks += row.masks_verified;
    runs = std::max(runs, row.runs.size());
  }
  return strf("{}{}, {} verified.", count_of(runs, "run"),
              report.core ? strf(" on core {}", *report.core) : "",
              count_of(masks, report.config.shape.has_mask() ? "mask" : "frame"));
}

}  // namespace

void write_bench(Page& page, const BenchReport& report) {
  if (!report.complete) {
    page.paragraph("Incomplete: this benchmark ended before all its runs were done.", Tone::Bad);
    page.gap();
  }
  write_findings(page, report.findings);
  if (report.engine_times) write_engine_times(page, *report.engine_times);
  if (const BenchRow* row = attributed_row(report.results)) {
    page.table(stage_table(*row, report));
    page.gap();
  }
  write_ranking(page, report);
  write_uploads(page, report.uploads);
  write_overlap(page, report);
  page.paragraph(strf("Measured on {}.", machine_phrase(report.machine)));
  if (report.config.engine) page.paragraph(engine_sentences(report.config));
  if (!report.config.downloads.empty()) page.paragraph(loop_sentence(report.config));
  page.paragraph(workload_sentence(report.config) + " " + effort_sentence(report));
  for (const BenchRow& row : report.results) {
    if (!row.recipe.empty()) write_recipe(page, row);
  }
}

}  // namespace jx
