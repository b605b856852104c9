#pragma once

#include <algorithm>

#include "commands/scenario/reading.hpp"

namespace jx {

/// A script of one variant, with a little of everything declared. Apostrophes stand for quotes.
inline std::string script_with(const std::string& steps,
                               const std::string& variant = "'expect': []") {
  std::string text =
      "{'threads': ['one', 'two'], 'events': ['e'],"
      " 'streams': {'a': {'non_blocking': true}, 'b': {'non_blocking': true}},"
      " 'buffers': {'d': {'memory': 'device', 'size': '8x4'},"
      "  'p': {'memory': 'pageable', 'size': '8x4'}, 'q': {'memory': 'pageable', 'size': '8x4'},"
      "  'm': {'memory': 'managed', 'size': '8x4'}, 'h': {'memory': 'mapped', 'size': '8x4'},"
      "  'r': {'memory': 'mapped', 'size': '8x4', 'slots': 2, 'source': 'camera'},"
      "  'f': {'memory': 'array', 'size': '8x4', 'source': 'egl'}},"
      " 'variants': {'v': {" +
      variant + "}}, 'steps': [" + steps + "]}";
  std::replace(text.begin(), text.end(), '\'', '"');
  return text;
}

}  // namespace jx
