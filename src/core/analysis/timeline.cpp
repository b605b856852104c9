#include "core/analysis/timeline.hpp"

#include "base/format.hpp"
#include "base/sorting.hpp"
#include "base/stats/summary.hpp"
#include "core/model/symbols.hpp"

namespace jx {
namespace {

std::size_t weight_of(const Visit& visit) {
  return 4 + visit.waited_us.size() / 8;
}

template <class Item, class Holds>
void erase_those(std::vector<Item>& items, Holds holds) {
  items.erase(std::remove_if(items.begin(), items.end(), holds), items.end());
}

}  // namespace

std::uint32_t Index::line_number(const Site& site) {
  LineTotals line;
  line.function = site.python ? site.function : short_name(site.function);
  if (!site.file.empty()) {
    line.file = site.file;
    line.line = static_cast<int>(site.line);
    line.id = strf("{}:{}", site.file, site.line);
  } else {
    line.id =
        site.module.empty() ? "an unknown line" : strf("{} in {}", line.function, site.module);
  }
  const auto added = line_numbers_.emplace(line.id, lines.size());
  if (added.second) {
    line.library = site.library;
    line.text = site.text;
    line.python = site.python;
    lines.push_back(line);
  }
  return added.first->second;
}

std::uint32_t Index::name_number(const std::string& name) {
  const auto added = name_numbers_.try_emplace(name, short_names.size());
  if (added.second) short_names.push_back(short_name(name));
  return added.first->second;
}

std::uint32_t Index::label_number(const std::string& label) {
  const auto added = label_numbers_.try_emplace(label, short_names.size());
  if (added.second) short_names.push_back(label);
  return added.first->second;
}

void Timeline::add(Visit visit) {
  weight += weight_of(visit);
  visits.push_back(std::move(visit));
}

void Timeline::add(const Work& done) {
  ++weight;
  work.push_back(done);
}

void Timeline::add_launch(double at_us) {
  launches_us.push_back(at_us);
  if (launches_us.size() % 8 == 0) ++weight;
}

void Timeline::sort() {
  sort_by(visits, [](const Visit& visit) { return visit.span.start_us; });
  sort_by(work, [](const Work& done) { return done.start_ns; });
  sort_by(launches_us, [](double at_us) { return at_us; });
}

double Timeline::middle_us() const {
  std::vector<double> ends_us = launches_us;
  for (const Work& done : work) ends_us.push_back(done.span().end_us);
  for (const Visit& visit : visits) ends_us.push_back(visit.span.end_us);
  const Span choice{percentile(ends_us, 0.25), percentile(ends_us, 0.5)};
  // A cut at the end of a visit leaves the visit with the work that it waited for.
  for (auto visit = visits.rbegin(); visit != visits.rend(); ++visit) {
    const double end_us = visit->span.end_us;
    if (end_us >= choice.start_us && end_us <= choice.end_us) return end_us;
  }
  return choice.end_us;
}

void Timeline::drop_until(double us) {
  erase_those(visits, [&](const Visit& visit) { return visit.span.end_us <= us; });
  erase_those(work, [&](const Work& done) { return done.span().end_us <= us; });
  erase_those(launches_us, [&](double at_us) { return at_us <= us; });
  weight = work.size() + launches_us.size() / 8;
  for (const Visit& visit : visits) weight += weight_of(visit);
}

}  // namespace jx
