#include "output/render/csv.hpp"

#include <algorithm>
#include <map>

#include "base/text.hpp"

namespace jx {
namespace {

std::string csv_cell(const JsonLeaf& leaf) {
  if (leaf.is_number) return leaf.text;
  const std::string text = printable(leaf.text);
  std::string cell;
  // A spreadsheet set to semicolons, as in much of Europe, starts a cell after each, quoted or not.
  bool at_start = true;
  for (const char c : text) {
    if (at_start && std::string_view("=+-@").find(c) != std::string_view::npos) cell += '\'';
    at_start = c == ';' || (at_start && (c == ' ' || c == '"'));
    cell.append(c == '"' ? 2 : 1, c);
  }
  return text.find_first_of(",;\"") == std::string::npos ? cell : '"' + cell + '"';
}

std::vector<JsonLeaf> origin_of(const Shown& shown) {
  const Machine& machine = machine_of(shown.report);
  const Board& board = machine.board;
  const auto& mode = board.power_mode;
  return {{"report", shown.label},
          {"kind", kind_of(shown.report)},
          {"complete", is_complete(shown.report) ? "true" : "false"},
          {"gpu", machine.gpu.value_or("")},
          {"board", board.model.value_or("")},
          {"jetpack", board.jetpack.value_or("")},
          {"power_mode", mode ? mode->name.value_or(std::to_string(mode->id)) : ""}};
}

/// Keys in their rows' order, whichever row has one first.
void merge_keys(const std::vector<JsonLeaf>& row, std::vector<std::string>& keys) {
  auto after = keys.begin();
  for (const JsonLeaf& leaf : row) {
    const auto found = std::find(keys.begin(), keys.end(), leaf.path);
    after = (found != keys.end() ? found : keys.insert(after, leaf.path)) + 1;
  }
}

}  // namespace

std::string csv_of(const std::vector<Shown>& reports) {
  std::vector<std::string> keys;
  std::vector<std::map<std::string, std::string>> lines;
  for (const Shown& shown : reports) {
    const Json results = Json::parse(document_of(shown.report).dump_line()).member("results");
    const std::vector<JsonLeaf> origin = origin_of(shown);
    merge_keys(origin, keys);
    for (std::size_t i = 0; i < results.list(); ++i) {
      std::vector<JsonLeaf> row = origin;
      for (const JsonLeaf& leaf : results.element(i).leaves()) {
        if (leaf.path != "runs" && leaf.path != "stages" && leaf.path != "median_frame") {
          row.push_back(leaf);
        }
      }
      merge_keys(row, keys);
      lines.emplace_back();
      for (const JsonLeaf& leaf : row) lines.back()[leaf.path] = csv_cell(leaf);
    }
  }
  // An object that is null in some row would otherwise be an empty column beside its own keys.
  std::vector<std::string> headings;
  std::copy_if(keys.begin(), keys.end(), std::back_inserter(headings), [&](const std::string& key) {
    return std::none_of(keys.begin(), keys.end(),
                        [&](const std::string& other) { return starts_with(other, key + "."); });
  });
  std::string out = join(headings, ",") + "\r\n";
  for (auto& line : lines) {
    std::vector<std::string> cells;
    cells.reserve(headings.size());
    for (const std::string& heading : headings) cells.push_back(line[heading]);
    out += join(cells, ",") + "\r\n";
  }
  return out;
}

}  // namespace jx
