#include "output/render/markdown.hpp"

#include <algorithm>
#include <cctype>

#include "base/text.hpp"

namespace jx {
namespace {

bool is_alphanumeric(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0;
}

/// Sites find links, mentions, issue numbers and emoji in text after its escapes are undone, so
/// only a code span stops them.
bool would_be_linked(std::string_view run) {
  const auto has = [&](const char* part) { return run.find(part) != std::string_view::npos; };
  const std::size_t hash = run.find('#');
  const bool emoji = run.size() > 2 && run[0] == ':' && run[1] != ':' && run.rfind(':') > 0;
  return has("@") || has("://") || has("www.") || emoji ||
         (hash < run.size() - 1 && is_alphanumeric(run[hash + 1]));
}

std::string escaped_run(std::string_view run) {
  if (run.empty()) return "";
  if (would_be_linked(run)) return "`" + std::string(run) + "`";
  std::string out;
  for (std::size_t i = 0; i < run.size(); ++i) {
    const bool inside_word =
        i > 0 && i + 1 < run.size() && is_alphanumeric(run[i - 1]) && is_alphanumeric(run[i + 1]);
    if (std::string_view("*[]~$&").find(run[i]) != std::string_view::npos ||
        (run[i] == '_' && !inside_word)) {
      out += '\\';
    }
    out += run[i];
  }
  return out;
}

std::string inline_text(const std::string& text) {
  const std::string safe = printable(trim(text));
  std::string out;
  for (std::size_t start = 0; start < safe.size();) {
    const std::size_t end = std::min(safe.find_first_of(" <>|`\\", start), safe.size());
    out += escaped_run(std::string_view(safe).substr(start, end - start));
    if (end == safe.size()) break;
    const char c = safe[end];
    // As an entity, a backtick cannot lengthen the fence of a code span beside it.
    out += c == '<'   ? "&lt;"
           : c == '>' ? "&gt;"
           : c == '`' ? "&#96;"
           : c == ' ' ? " "
                      : std::string{'\\', c};
    start = end + 1;
  }
  return out;
}

std::string in_tone(const std::string& text, Tone tone) {
  const std::string safe = inline_text(text);
  return tone == Tone::Plain || safe.empty() ? safe : "**" + safe + "**";
}

/// Escapes the text's start, so that it does not open a heading, a list or a rule.
std::string as_line_start(std::string text) {
  const std::size_t at = text.find_first_not_of("0123456789");
  if (at == std::string::npos) return text;
  const bool ends_number = at > 0 && (text[at] == '.' || text[at] == ')') &&
                           (at + 1 == text.size() || text[at + 1] == ' ');
  const bool is_marker =
      at == 0 && std::string_view("#-+=").find(text[0]) != std::string_view::npos;
  if (ends_number || is_marker) text.insert(at, "\\");
  return text;
}

std::string fenced(const std::string& lines) {
  std::size_t longest = 2;
  std::size_t run = 0;
  for (const char c : lines) longest = std::max(longest, run = c == '`' ? run + 1 : 0);
  const std::string fence(longest + 1, '`');
  return fence + "text\n" + lines + fence + "\n";
}

std::string list_of(const Table& table) {
  std::string out;
  for (const TableRow& row : table.rows) {
    const std::string label = in_tone(join(row.cells, " "), Tone::Strong);
    out += "- " + as_line_start(trim(label + " " + in_tone(row.note, row.tone))) + "\n";
  }
  return out;
}

std::string grid_of(const Table& table) {
  const std::size_t width = table.width();
  const bool has_notes = table.has_notes();
  const auto line = [&](std::vector<std::string> cells, const std::string& note, Tone tone) {
    cells.resize(width);
    if (has_notes) cells.push_back(note);
    for (std::string& cell : cells) cell = in_tone(cell, tone);
    return "| " + join(cells, " | ") + " |\n";
  };
  std::string out = line(table.headings, "", Tone::Plain) + "|";
  for (std::size_t i = 0; i < width; ++i) out += i < table.left_aligned ? ":--|" : "--:|";
  out += has_notes ? ":--|\n" : "\n";
  for (const TableRow& row : table.rows) out += line(row.cells, row.note, row.tone);
  return out;
}

}  // namespace

std::string markdown_of(const Page& page) {
  std::vector<std::string> parts;
  std::string code;
  const auto end_code = [&] {
    if (!code.empty()) parts.push_back(fenced(code));
    code.clear();
  };
  for (const Block& block : page.blocks()) {
    if (block.kind == Block::Kind::Line || block.kind == Block::Kind::Source) {
      code += printable(block.text) + "\n";
      continue;
    }
    end_code();
    if (block.kind == Block::Kind::Paragraph) {
      parts.push_back(as_line_start(in_tone(block.text, block.tone)) + "\n");
    } else if (block.kind == Block::Kind::Table) {
      parts.push_back(block.table.headings.empty() ? list_of(block.table) : grid_of(block.table));
    }
  }
  end_code();
  return join(parts, "\n");
}

}  // namespace jx
