#include "output/render/html_blocks.hpp"

#include <algorithm>

#include "base/format.hpp"
#include "base/text.hpp"
#include "output/render/xml.hpp"

namespace jx {
namespace {

using BlockIterator = std::vector<Block>::const_iterator;

std::string classes(Tone tone, bool indented = false) {
  const std::string names = trim(std::string(tone == Tone::Bad      ? "bad"
                                             : tone == Tone::Strong ? "strong"
                                                                    : "") +
                                 (indented ? " indented" : ""));
  return names.empty() ? "" : " class=\"" + names + "\"";
}

std::string definitions_of(const Table& table) {
  std::string html = "<dl>\n";
  for (const TableRow& row : table.rows) {
    html += strf("<dt>{}</dt><dd{}>{}</dd>\n", xml_text(trim(join(row.cells, " "))),
                 classes(row.tone), xml_text(row.note));
  }
  return html + "</dl>\n";
}

std::string table_of(const Table& table) {
  const std::size_t width = table.width() + (table.has_notes() ? 1 : 0);
  const auto cells_of = [&](const char* tag, const std::vector<std::string>& cells,
                            const std::string& note) {
    std::string html;
    for (std::size_t i = 0; i < cells.size(); ++i) {
      html += strf("<{0}{1}>{2}</{0}>", tag, i < table.left_aligned ? " class=\"left\"" : "",
                   xml_text(cells[i]));
    }
    if (cells.size() == width) return html;
    return html +
           strf(R"(<td class="note" colspan="{}">{}</td>)", width - cells.size(), xml_text(note));
  };
  std::string html = "<div class=\"scroll\" tabindex=\"0\"><table>\n<tr>" +
                     cells_of("th", table.headings, "") + "</tr>\n";
  for (const TableRow& row : table.rows) {
    html += strf("<tr{}>{}</tr>\n", classes(row.tone), cells_of("td", row.cells, row.note));
  }
  return html + "</table></div>\n";
}

bool is_code(const Block& block) {
  return block.kind == Block::Kind::Line || block.kind == Block::Kind::Source;
}

std::string html_of_blocks(BlockIterator first, BlockIterator last) {
  std::string html;
  for (auto block = first; block != last; ++block) {
    if (block->kind == Block::Kind::Paragraph) {
      html += strf("<p{}>{}</p>\n", classes(block->tone, block->indent > 0), xml_text(block->text));
    } else if (block->kind == Block::Kind::Table) {
      html += block->table.headings.empty() ? definitions_of(block->table) : table_of(block->table);
    } else if (is_code(*block)) {
      if (block == first || !is_code(block[-1])) html += "<pre>";
      html += xml_text(block->text);
      html += block + 1 != last && is_code(block[1]) ? "\n" : "</pre>\n";
    }
  }
  return html;
}

}  // namespace

std::string html_of_page(const Page& page, const std::string& charts) {
  const std::vector<Block>& blocks = page.blocks();
  const auto first = [&](auto holds) { return std::find_if(blocks.begin(), blocks.end(), holds); };
  auto answer_end = first([](const Block& block) { return block.kind == Block::Kind::Charts; });
  if (answer_end == blocks.end()) {
    answer_end = first([](const Block& block) { return !block.table.headings.empty(); });
  }
  if (answer_end == blocks.end()) {
    answer_end = first([&](const Block& block) {
      return block.kind == Block::Kind::Gap && &block != blocks.data();
    });
  }
  const std::string answer = html_of_blocks(blocks.begin(), answer_end);
  return (answer.empty() ? "" : "<div class=\"answer\">\n" + answer + "</div>\n") + charts +
         html_of_blocks(answer_end, blocks.end());
}

}  // namespace jx
