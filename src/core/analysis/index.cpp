#include "core/analysis/index.hpp"

#include "base/format.hpp"
#include "core/model/symbols.hpp"

namespace jx {

std::uint32_t Index::number_of(LineTotals line) {
  const auto added = line_numbers_.emplace(line.id, lines.size());
  if (added.second) {
    lines.push_back(std::move(line));
    loops_round.emplace_back();
  }
  return added.first->second;
}

std::uint32_t Index::number_of(const Path& path) {
  const auto added = path_numbers_.try_emplace(path, paths.size());
  if (added.second) paths.push_back(path);
  return added.first->second;
}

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
  line.library = site.library;
  line.text = site.text;
  line.python = site.python;
  return number_of(std::move(line));
}

Path Index::lines_of(const Site& site) {
  Path path;
  for (const UsersLine& step : site.path) {
    path.push_back(line_number({site.python, step.file, step.line,
                                step.function.empty() ? "unnamed code" : step.function, step.module,
                                site.library, step.text}));
    loops_round[path.back()] = {step.inner_loop, step.outer_loop};
    if (step.is_conditional) conditional_lines.insert(path.back());
  }
  return path;
}

CallPlace Index::place_of(const std::vector<Site>& sites, std::size_t number) {
  const Site& site = sites[number];
  const std::uint32_t line = line_number(site);
  if (site.file.empty() && site.module.empty()) return {line, 0, 0};
  Path steps = lines_of(site);
  if (!steps.empty() && (steps.back() == line || !lines[steps.back()].file)) steps.pop_back();
  steps.push_back(line);
  const std::uint32_t path = number_of(steps);
  // A compiler may unroll a loop, so one native line has several addresses.
  return {line, path, site.python ? static_cast<std::uint32_t>(number) : path};
}

std::uint32_t Index::path_of_sample(const Site& site) {
  return number_of(lines_of(site));
}

std::uint32_t Index::path_between(std::uint32_t before, std::uint32_t after) {
  if (paths[before].empty() || paths[after].empty()) return 0;
  std::uint32_t& number = paths_between_[{before, after}];
  if (number != 0) return number;
  const Path& from = paths[before];
  const Path& to = paths[after];
  const auto parting = std::mismatch(from.begin(), from.end() - 1, to.begin(), to.end() - 1);
  const LineTotals& first = lines[*parting.first];
  const LineTotals& second = lines[*parting.second];
  LineTotals label;
  label.id = &first == &second ? "between calls at " + first.id
             : first.file && first.file == second.file
                 ? strf("between {} and {}", first.id, *second.line)
                 : strf("between {} and {}", first.id, second.id);
  Path path(from.begin(), parting.first);
  path.push_back(number_of(std::move(label)));
  return number = number_of(path);
}

std::string Index::name_of_path(std::uint32_t path) const {
  return paths[path].empty() ? "" : lines[paths[path].back()].id;
}

bool Index::is_in_loop(std::uint32_t line, const std::string& file, std::uint32_t first) const {
  return lines[line].file == file &&
         (loops_round[line][0] == first || loops_round[line][1] == first);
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

}  // namespace jx
