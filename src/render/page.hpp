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

struct Table {
  std::vector<std::string> headings;
  std::size_t left_aligned = 1;  ///< How many of the first columns hold names, not numbers.
  std::vector<TableRow> rows = {};
};

/// Text for a terminal, 100 columns wide. Whatever is given to it stays text: it cannot carry
/// escape sequences to the terminal.
class Page {
 public:
  explicit Page(bool colour) : colour_(colour) {}

  void paragraph(const std::string& text, Tone tone = Tone::Plain, std::size_t indent = 0);
  void table(const Table& table);

  /// As it is, not wrapped.
  void line(const std::string& text, Tone tone = Tone::Plain);

  /// Never two in a row, and none at the top.
  void gap();

  const std::string& text() const { return text_; }

 private:
  /// `lead`, then `text` wrapped in the room to the right of it.
  void hanging(const std::string& lead, const std::string& text, Tone tone);

  bool colour_;
  bool gap_wanted_ = false;
  std::string text_;
};

}  // namespace jx
