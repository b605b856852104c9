#pragma once

#include <string>
#include <vector>

namespace jx {

constexpr std::size_t kPageColumns = 100;

enum class Tone { Plain, Strong, Bad };

struct TableRow {
  std::vector<std::string> cells;
  std::string note = {};  ///< Follows the last cell, and wraps.
  Tone tone = Tone::Plain;
};

/// A table with no headings is a list of labelled notes.
struct Table {
  std::vector<std::string> headings;
  std::size_t left_aligned = 1;  ///< How many of the first columns hold names, not numbers.
  std::vector<TableRow> rows = {};

  /// Cells of the longest row, or headings if there are more.
  std::size_t width() const;
  bool has_notes() const;
};

struct Block {
  enum class Kind { Paragraph, Source, Line, Table, Gap, Charts };

  Kind kind = Kind::Gap;
  std::string text = {};
  Tone tone = Tone::Plain;
  std::size_t indent = 0;
  Table table = {};
};

/// What a report says, decided once for a terminal, Markdown and HTML. Whatever is given to it
/// stays text in each of them.
class Page {
 public:
  explicit Page(bool colour = false) : colour_(colour) {}

  void paragraph(const std::string& text, Tone tone = Tone::Plain, std::size_t indent = 0);
  void table(const Table& table);

  /// A line of the user's code. A terminal wraps it.
  void source(const std::string& text, Tone tone = Tone::Plain, std::size_t indent = 0);

  /// The line is never wrapped.
  void line(const std::string& text, Tone tone = Tone::Plain);

  /// Gaps in a row count as one, and a gap at the top is dropped.
  void gap();

  /// Where the answer ends and HTML draws. Otherwise that is before the first table with headings.
  void charts();

  const std::vector<Block>& blocks() const { return blocks_; }

  /// The text is for a terminal of 100 columns, with no escape sequence but our own colours.
  std::string text() const;

 private:
  bool colour_;
  std::vector<Block> blocks_;
};

}  // namespace jx
