#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/random.hpp"

namespace jx {

/// A reader of users' files, with all that the program then does to what it read.
struct FuzzedReader {
  std::string name;
  /// May throw InputError. Anything else is a fault.
  void (*read)(std::string_view file);
  /// Small files that it accepts.
  std::vector<std::string> (*seeds)();
};

const std::vector<FuzzedReader>& fuzzed_readers();

/// A random edit that tends to leave the syntax whole, and so reaches the code behind the parser.
std::string mutated(std::string file, Random& random);

}  // namespace jx
