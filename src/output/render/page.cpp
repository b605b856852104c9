#include "output/render/page.hpp"

#include <algorithm>

#include "base/text.hpp"

namespace jx {
namespace {

constexpr std::size_t kNarrowestNote = 20;

/// One absurd cell must not pad every row of its table.
constexpr std::size_t kWidestColumn = 2 * kPageColumns;

std::string laid_out(const std::vector<std::string>& cells, const std::vector<std::size_t>& widths,
                     std::size_t left_aligned) {
  std::string text;
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string cell = printable(cells[i]);
    const std::string padding(widths[i] - std::min(widths[i], columns(cell)), ' ');
    text += (i < left_aligned ? cell + padding : padding + cell) + "  ";
  }
  return text;
}

class TerminalText {
 public:
  explicit TerminalText(bool colour) : colour_(colour) {}

  void add(const Block& block) {
    if (block.kind == Block::Kind::Gap) {
      gap_wanted_ = true;
    } else if (block.kind == Block::Kind::Table) {
      table(block.table);
    } else if (block.kind == Block::Kind::Line) {
      line(block.text, block.tone);
    } else if (block.kind != Block::Kind::Charts) {
      hanging(std::string(block.indent, ' '), block.text, block.tone);
    }
  }

  const std::string& text() const { return text_; }

 private:
  void table(const Table& table) {
    std::vector<std::size_t> widths(table.width());
    const auto widen = [&](const std::vector<std::string>& cells) {
      for (std::size_t i = 0; i < cells.size(); ++i) {
        widths[i] = std::clamp(columns(printable(cells[i])), widths[i], kWidestColumn);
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

  void line(const std::string& text, Tone tone) {
    if (gap_wanted_ && !text_.empty()) text_ += '\n';
    gap_wanted_ = false;
    const std::string safe = printable(text.substr(0, text.find_last_not_of(' ') + 1));
    if (colour_ && tone != Tone::Plain) {
      text_ += (tone == Tone::Bad ? "\033[1;31m" : "\033[1m") + safe + "\033[0m\n";
    } else {
      text_ += safe + '\n';
    }
  }

  /// `lead`, then `text` wrapped in the room to the right of it.
  void hanging(const std::string& lead, const std::string& text, Tone tone) {
    const std::size_t used = std::min(columns(lead), kPageColumns - kNarrowestNote);
    std::string start = lead;
    for (const std::string& part : wrap(printable(text), kPageColumns - used)) {
      line(start + part, tone);
      start.assign(used, ' ');
    }
    if (text.empty()) line(lead, tone);
  }

  bool colour_;
  bool gap_wanted_ = false;
  std::string text_;
};

}  // namespace

std::size_t Table::width() const {
  std::size_t most = headings.size();
  for (const TableRow& row : rows) most = std::max(most, row.cells.size());
  return most;
}

bool Table::has_notes() const {
  return std::any_of(rows.begin(), rows.end(),
                     [](const TableRow& row) { return !row.note.empty(); });
}

void Page::paragraph(const std::string& text, Tone tone, std::size_t indent) {
  if (!text.empty()) blocks_.push_back({Block::Kind::Paragraph, text, tone, indent});
}

void Page::table(const Table& table) {
  if (table.width() > 0) blocks_.push_back({Block::Kind::Table, "", Tone::Plain, 0, table});
}

void Page::source(const std::string& text, Tone tone, std::size_t indent) {
  if (!text.empty()) blocks_.push_back({Block::Kind::Source, text, tone, indent});
}

void Page::line(const std::string& text, Tone tone) {
  blocks_.push_back({Block::Kind::Line, text, tone});
}

void Page::gap() {
  blocks_.push_back({Block::Kind::Gap});
}

void Page::charts() {
  blocks_.push_back({Block::Kind::Charts});
}

std::string Page::text() const {
  TerminalText terminal(colour_);
  for (const Block& block : blocks_) terminal.add(block);
  return terminal.text();
}

}  // namespace jx
