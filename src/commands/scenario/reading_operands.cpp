#include "base/format.hpp"
#include "base/text.hpp"
#include "commands/scenario/reading.hpp"

namespace jx {
namespace {

/// Consumes "[...]" if it is next and, by its colon, of the kind wanted.
std::optional<std::string> take_bracket(std::string& rest, bool with_colon) {
  const std::size_t close = rest.find(']');
  if (!starts_with(rest, "[") || close == std::string::npos) return std::nullopt;
  std::string inside = rest.substr(1, close - 1);
  if ((inside.find(':') != std::string::npos) != with_colon) return std::nullopt;
  rest.erase(0, close + 1);
  return inside;
}

int bounded(const char* what, const std::string& text, int low, int high) {
  return naming(what, [&] { return static_cast<int>(parse_integer(text, low, high)); });
}

void take_slot(std::string& rest, const BufferDeclaration& buffer, bool counted, Operand& operand) {
  const auto slot = take_bracket(rest, false);
  if (!slot) {
    if (buffer.slots == 1) return;
    throw InputError(strf("'{0}' is a ring: write {0}[i] or {0}[0]", buffer.name));
  }
  operand.follows_counter = starts_with(*slot, "i");
  if (!operand.follows_counter) {
    operand.slot = bounded("its slot", *slot, 0, buffer.slots - 1);
  } else if (!counted) {
    throw InputError("'i' is the counter of a repeat, and this step is in none");
  } else if (slot->size() > 1) {
    operand.slot = bounded("what is added to i", slot->substr(1), -buffer.slots, buffer.slots);
  }
}

void take_plane(std::string& rest, const BufferDeclaration& buffer, Operand& operand) {
  if (buffer.planes() == 1) return;
  if (!starts_with(rest, ".")) {
    throw InputError(strf("'{0}' has two planes: write {0}.y or {0}.uv", buffer.name));
  }
  const std::size_t end = rest.find('[');
  operand.plane = static_cast<int>(match_name("plane", rest.substr(1, end - 1), {"y", "uv"}));
  rest.erase(0, end);
}

void take_rows(std::string& rest, const BufferDeclaration& buffer, Operand& operand) {
  const int height = buffer.plane_size(operand.plane).height;
  const std::string range = take_bracket(rest, true).value_or(":");
  const std::string first = range.substr(0, range.find(':'));
  const std::string end = range.substr(range.find(':') + 1);
  naming(strf("rows {} of '{}', which has {}", range, buffer.name, height), [&] {
    operand.first_row = first.empty() ? 0 : bounded("the start", first, 0, height - 1);
    operand.rows = (end.empty() ? height : bounded("the end", end, operand.first_row + 1, height)) -
                   operand.first_row;
  });
}

}  // namespace

Operand read_operand(const Json& json, const Variant& variant, bool counted, bool whole) {
  Operand operand;
  for (const char c : json.as<std::string>()) {
    if (c != ' ') operand.text += c;
  }
  naming(json.path(), [&] {
    const std::string name = operand.text.substr(0, operand.text.find_first_of("[."));
    operand.buffer = match_name("buffer", name, names_in(variant.buffers));
    const BufferDeclaration& buffer = variant.buffers[operand.buffer];
    std::string rest = operand.text.substr(name.size());
    take_slot(rest, buffer, counted, operand);
    operand.rows = buffer.size.height;
    if (!whole) {
      take_plane(rest, buffer, operand);
      take_rows(rest, buffer, operand);
    }
    if (rest.empty()) return;
    throw InputError(strf("unexpected '{}': {}", rest.substr(0, 40),
                          whole ? "this step takes a whole buffer"
                                : "write NAME, NAME[SLOT] or NAME[FIRST_ROW:END_ROW]"));
  });
  return operand;
}

}  // namespace jx
