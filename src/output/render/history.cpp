#include "output/render/history.hpp"

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/stats/summary.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "core/model/catalogue.hpp"
#include "output/comparison/series.hpp"

namespace jx {
namespace {

std::vector<Series> times_in(const Shown& shown) {
  if (!is_complete(shown.report))
    throw InputError(strf("'{}' is incomplete, so its times would mislead a chart", shown.label));
  if (const auto* bench = std::get_if<BenchReport>(&shown.report)) return series_of(*bench);
  if (const auto* sweep = std::get_if<SweepReport>(&shown.report)) return series_of(*sweep);
  const auto* trace = std::get_if<TraceReport>(&shown.report);
  if (trace == nullptr) {
    throw InputError(
        strf("only bench, sweep and trace have times to chart, and '{}' is a '{}' report",
             shown.label, kind_of(shown.report)));
  }
  if (failure_in(trace->findings) != nullptr)
    throw InputError(
        strf("the program in '{}' failed, so its times would mislead a chart", shown.label));
  return series_of(*trace);
}

/// github-action-benchmark puts a name between backticks in a Markdown table, unescaped.
std::string chart_name(const std::string& name) {
  std::string text = printable(name);
  std::replace_if(
      text.begin(), text.end(), [](char c) { return c == '`' || c == '|'; }, '_');
  return text;
}

template <class Value>
void put(Json& object, const char* key, Value value) {
  object.field(key, value);
}

/// Bencher's own measure `latency` is in nanoseconds.
void write_for_bencher(const Series& series, const Json& measures) {
  Json latency = measures.member("latency");
  put(latency, "value", 1000 * median(series.runs_us));
  put(latency, "lower_value", 1000 * percentile(series.runs_us, 0));
  put(latency, "upper_value", 1000 * percentile(series.runs_us, 1));
}

void write_for_github(const Series& series, Json entry) {
  put(entry, "name", series.name);
  put(entry, "unit", std::string("us"));
  put(entry, "value", median(series.runs_us));
  put(entry, "range",
      strf("{:.1f} to {:.1f}", percentile(series.runs_us, 0), percentile(series.runs_us, 1)));
  put(entry, "extra", "The median of " + count_of(series.runs_us.size(), "run"));
}

}  // namespace

std::string history_entry_of(const std::vector<Shown>& reports, Format format) {
  if (reports.size() != 1) throw InputError(strf("--format {} takes one file", name_of(format)));
  std::vector<Series> all;
  std::set<std::string> names;
  for (const Series& series : times_in(reports.front())) {
    if (series.runs_us.empty()) continue;
    all.push_back({chart_name(series.name), series.runs_us});
    if (!names.insert(all.back().name).second)
      throw InputError(strf("two rows have the id '{}'", all.back().name));
  }
  if (all.empty()) throw InputError(strf("'{}' has no times to chart", reports.front().label));

  const Json document = Json::for_writing();
  if (format == Format::GithubBenchmark) document.list(all.size());
  for (std::size_t i = 0; i < all.size(); ++i) {
    if (format == Format::GithubBenchmark) {
      write_for_github(all[i], document.element(i));
    } else if (format == Format::BencherV0) {
      write_for_bencher(all[i], document.member(all[i].name));
    } else {
      const Json variants = document.member(all[i].name);
      variants.list(1);
      write_for_bencher(all[i], variants.element(0).member("measures"));
    }
  }
  return document.dump();
}

}  // namespace jx
