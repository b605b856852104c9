#include "output/render/xml.hpp"

#include <map>

#include "base/text.hpp"

namespace jx {

std::string xml_text(std::string_view text) {
  static const std::map<char, const char*> entities = {
      {'&', "&amp;"}, {'<', "&lt;"}, {'>', "&gt;"}, {'"', "&quot;"}, {'\'', "&#39;"}};
  std::string out;
  for (const char c : printable(text))
    out += entities.count(c) != 0 ? entities.at(c) : std::string(1, c);
  return out;
}

}  // namespace jx
