#include "commands/trace/source_loops.hpp"

#include <regex>

namespace jx {

BlocksRound blocks_round(const std::vector<std::string>& source, std::uint32_t line,
                         bool is_python) {
  constexpr std::size_t kLongestHeader = 200;
  static const std::regex python_loop(R"(^(async\s+)?(for|while)\b)");
  static const std::regex python_function(R"(^(async\s+)?(def|class)\b)");
  static const std::regex native_loop(R"((^|[{;]\s*)(for|while)\s*\(|^do\b)");
  static const std::regex lambda(R"(\[[^\]]*\]\s*[({])");
  static const std::regex condition(R"(^(\}\s*)?(if|elif|else)\b)");
  BlocksRound blocks;
  auto& loops = blocks.loops;
  std::size_t found = 0;
  std::size_t indent = std::string::npos;
  for (std::uint32_t at = line <= source.size() ? line : 0; at > 0 && found < loops.size(); --at) {
    const std::string& whole = source[at - 1];
    const std::size_t start = whole.find_first_not_of(" \t\r");
    // A comment, a brace by itself or the end of a long header says nothing of the block.
    if (start >= indent || std::string("#/{)*").find(whole[start]) != std::string::npos) continue;
    indent = start;
    const std::string text = whole.substr(start, kLongestHeader);
    if (found == 0 && std::regex_search(text, condition)) blocks.is_conditional = true;
    if (std::regex_search(text, is_python ? python_loop : native_loop)) loops.at(found++) = at;
    if (indent == 0 ||
        (at != line && std::regex_search(text, is_python ? python_function : lambda)))
      break;
  }
  return blocks;
}

}  // namespace jx
