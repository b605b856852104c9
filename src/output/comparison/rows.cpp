#include "output/comparison/rows.hpp"

namespace jx {

std::string code_of(const std::string& text) {
  // Python's floor division is spelt like C++'s comment, which in practice follows a semicolon.
  std::string code;
  for (const char c : text.substr(0, text.find(" #"))) {
    if (c != ' ' && c != '\t') code += c;
  }
  const std::size_t comment = code.find(";//");
  return comment == std::string::npos ? code : code.substr(0, comment + 1);
}

}  // namespace jx
