#include "core/model/symbols.hpp"

#include "base/text.hpp"

namespace jx {

std::string short_name(const std::string& symbol) {
  constexpr std::size_t kLongest = 60;
  std::string full = demangled(symbol);
  const bool has_return_type = full != symbol;
  for (const std::string_view noise : {"(anonymous namespace)::", "at::native::"}) {
    for (std::size_t at = 0; (at = full.find(noise)) != std::string::npos;)
      full.erase(at, noise.size());
  }
  std::string name;
  int depth = 0;
  for (const char c : full) {
    if (c == '<' || c == '(' || c == '{') ++depth;
    if (depth == 0) name += c;
    if ((c == '>' || c == ')' || c == '}') && depth > 0) --depth;
  }
  for (const std::string_view suffix : {" const", "_ptsz", "_ptds", "_v2"}) {
    if (ends_with(name, suffix) && (suffix[0] == ' ' || starts_with(name, "cu")))
      name.resize(name.size() - suffix.size());
  }
  if (has_return_type) name = split(trim(name), ' ').back();
  if (name.empty()) name = full;
  return name.size() > kLongest ? name.substr(0, kLongest - 3) + "..." : name;
}

}  // namespace jx
