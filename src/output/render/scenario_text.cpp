#include "output/render/scenario_text.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "output/render/envelope_text.hpp"

namespace jx {
namespace {

using Rows = std::vector<const ScenarioRow*>;

constexpr std::size_t kMostPairsShown = 20;

Rows rows_of(const ScenarioReport& report, const Story& story) {
  Rows rows;
  for (const ScenarioRow& row : report.results) {
    if (row.scenario == story.name) rows.push_back(&row);
  }
  return rows;
}

std::string ids_or_nothing(const std::vector<std::string>& ids) {
  return ids.empty() ? "nothing" : join_prose(ids);
}

std::string variant_heading(const ScenarioRow& row) {
  return strf("{} ({}){}{}", row.variant, name_of(row.role), row.summary.empty() ? "" : ": ",
              row.summary);
}

void write_title(Page& page, const Story& story) {
  page.gap();
  page.paragraph(story.name + (story.title.empty() ? "" : ": " + story.title) +
                     (story.hypothesis ? " (our cause is a hypothesis)" : ""),
                 Tone::Strong);
}

void write_list(Page& page, const ScenarioReport& report) {
  Table table{{}, 2};
  for (const Story& story : report.config.scenarios) {
    table.rows.push_back({{story.name}, story.title});
  }
  page.table(table);
  page.gap();
  page.paragraph("Next: jetson-xfer scenario show NAME, explain NAME or run NAME.");
}

void write_show(Page& page, const Story& story, const Rows& rows) {
  write_title(page, story);
  page.gap();
  Table table{{}, 1};
  for (const TableRow& part : {TableRow{{"Symptom"}, story.symptom},
                               TableRow{{story.hypothesis ? "Hypothesis" : "Cause"}, story.cause},
                               TableRow{{"Fix"}, story.fix}}) {
    if (!part.note.empty()) table.rows.push_back(part);
  }
  page.table(table);
  const std::vector<std::string>* setup_shown = nullptr;
  for (const ScenarioRow* row : rows) {
    page.gap();
    page.paragraph(variant_heading(*row), Tone::Strong);
    if (setup_shown == nullptr || *setup_shown != row->setup) {
      for (const std::string& line : row->setup) page.line("      " + line);
      setup_shown = &row->setup;
    }
    for (const std::string& line : row->calls) page.line(line);
  }
  page.gap();
  for (const std::string& note : story.notes) page.line(note);
}

void write_mismatch(Page& page, const ScenarioRow& row) {
  if (row.predicted == row.expected) return;
  page.paragraph(strf("The script expects {}, and the rules predict {}.",
                      ids_or_nothing(row.expected), ids_or_nothing(row.predicted)),
                 Tone::Bad, 4);
}

void write_explain(Page& page, const Story& story, const Rows& rows) {
  write_title(page, story);
  for (const ScenarioRow* row : rows) {
    page.gap();
    page.paragraph(variant_heading(*row), Tone::Plain, 2);
    if (row->predictions.empty()) page.paragraph("No rule objects.", Tone::Plain, 4);
    for (std::size_t i = 0; i < std::min(row->predictions.size(), kMostPairsShown); ++i) {
      const Prediction& prediction = row->predictions[i];
      page.paragraph(strf("{}: {}", prediction.id, prediction.message), Tone::Strong, 4);
      page.paragraph("Fix: " + prediction.fix, Tone::Plain, 6);
    }
    if (row->predictions.size() > kMostPairsShown) {
      page.paragraph(
          strf("And {} more, which --json lists.", row->predictions.size() - kMostPairsShown),
          Tone::Plain, 4);
    }
    write_mismatch(page, *row);
  }
}

std::string outcome_phrase(const ScenarioRow& row) {
  if (!row.outcome) return "not run";
  std::string phrase = name_of(*row.outcome);
  if (row.repeats > 1) {
    phrase += strf(" in {} of {}",
                   row.outcome == Outcome::Reproduced ? row.repeats_with_symptom
                                                      : row.repeats - row.repeats_with_symptom,
                   row.repeats);
  }
  if (row.outcome == Outcome::NotReproduced && row.lucky) phrase += ", by luck, as expected";
  return row.as_expected == false ? phrase + ", NOT AS EXPECTED" : phrase;
}

std::string measured_sentences(const ScenarioRow& row) {
  std::vector<std::string> timers;
  timers.reserve(row.timers.size());
  for (const TimerReading& timer : row.timers) {
    timers.push_back(strf("{} {} by {}", timer.name, format_duration(timer.median_us),
                          timer.events ? "events" : "the CPU"));
  }
  return (timers.empty() ? "" : "Timers: " + join(timers, ", ") + ". ") + join(row.evidence, " ");
}

void write_run(Page& page, const Story& story, const Rows& rows) {
  write_title(page, story);
  for (const ScenarioRow* row : rows) {
    page.paragraph(strf("{} ({}): {}", row->variant, name_of(row->role), outcome_phrase(*row)),
                   row->as_expected == false ? Tone::Bad : Tone::Plain, 2);
    Table table{{}, 1};
    if (!row->predicted.empty()) {
      table.rows.push_back({{"      by rule"}, join_prose(row->predicted)});
    } else if (!row->predicted_on_jetson.empty()) {
      table.rows.push_back(
          {{"      by rule"},
           join_prose(row->predicted_on_jetson) + ", on every Jetson before Thor"});
    }
    const std::string measured = measured_sentences(*row);
    if (!measured.empty()) table.rows.push_back({{"      measured"}, measured});
    page.table(table);
    write_mismatch(page, *row);
  }
}

std::string tally(const ScenarioReport& report) {
  const auto count = [&](auto counts) {
    return static_cast<std::size_t>(
        std::count_if(report.results.begin(), report.results.end(), counts));
  };
  std::vector<std::string> parts;
  const std::vector<std::string> outcomes = EnumNames<Outcome>::names();
  for (const std::string& outcome : outcomes) {
    const std::size_t rows = count(
        [&](const ScenarioRow& row) { return row.outcome && name_of(*row.outcome) == outcome; });
    if (rows > 0) parts.push_back(strf("{} {}", rows, outcome));
  }
  const std::size_t expected =
      count([](const ScenarioRow& row) { return row.as_expected == true; });
  return strf("{} of {} as the script expects{}{}.", expected,
              count_of(report.results.size(), "variant"), parts.empty() ? "" : ": ",
              join(parts, ", "));
}

}  // namespace

void write_scenarios(Page& page, const ScenarioReport& report) {
  const ScenarioConfig& config = report.config;
  if (config.action == ScenarioAction::List) return write_list(page, report);
  if (!report.complete) page.paragraph("Incomplete: not every variant was run.", Tone::Bad);
  if (config.action == ScenarioAction::Explain) {
    page.paragraph(strf("Predicted by rule for {}; nothing was run. {}",
                        config.target ? name_of(*config.target) : "no board", tally(report)));
  } else if (config.action == ScenarioAction::Run) {
    page.paragraph(tally(report));
    page.paragraph(strf("Run on {}.", machine_phrase(report.machine)));
  }
  const auto write = config.action == ScenarioAction::Show      ? write_show
                     : config.action == ScenarioAction::Explain ? write_explain
                                                                : write_run;
  for (const Story& story : config.scenarios) write(page, story, rows_of(report, story));
}

}  // namespace jx
