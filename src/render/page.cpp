#include "render/page.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace jx {
namespace {

constexpr std::size_t kNarrowestNote = 20;

std::string laid_out(const std::vector<std::string>& cells, const std::vector<std::size_t>& widths,
                     std::size_t left_aligned) {
  std::string text;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string cell = printable(cells[i]);
    const std::string padding(widths[i] - columns(cell), ' ');
    text += (i < left_aligned ? cell + padding : padding + cell) + "  ";
  }
  return text;
}

}  // namespace

void Page::paragraph(const std::string& text, Tone tone, std::size_t indent) {
  if (!text.empty()) hanging(std::string(indent, ' '), text, tone);
}

void Page::table(const Table& table) {
  std::vector<std::size_t> widths;
  const auto widen = [&](const std::vector<std::string>& cells) {
    widths.resize(std::max(widths.size(), cells.size()));
    for (std::size_t i = 0; i < cells.size(); ++i) {
      widths[i] = std::max(widths[i], columns(printable(cells[i])));
    }
  };
  widen(table.headings);
  for (const TableRow& row : table.rows) widen(row.cells);
  if (!table.headings.empty()) {
    line(laid_out(table.headings, widths, table.left_aligned), Tone::Strong);
  }
  for (const TableRow& row : table.rows) {
    hanging(laid_out(row.cells, widths, table.left_aligned), row.note, row.tone);
  }
}

void Page::line(const std::string& text, Tone tone) {
  if (gap_wanted_ && !text_.empty()) text_ += '\n';
  gap_wanted_ = false;
  const std::string safe = printable(text.substr(0, text.find_last_not_of(' ') + 1));
  if (colour_ && tone != Tone::Plain) {
    text_ += (tone == Tone::Bad ? "\033[1;31m" : "\033[1m") + safe + "\033[0m\n";
  } else {
    text_ += safe + '\n';
  }
}

void Page::gap() {
  gap_wanted_ = true;
}

void Page::hanging(const std::string& lead, const std::string& text, Tone tone) {
  const std::size_t used = std::min(columns(lead), kPageColumns - kNarrowestNote);
  std::string start = lead;
  for (const std::string& part : wrap(printable(text), kPageColumns - used)) {
    line(start + part, tone);
    start.assign(used, ' ');
  }
  if (text.empty()) line(lead, tone);
}

}  // namespace jx
