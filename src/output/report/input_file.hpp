#pragma once

#include <string>
#include <string_view>

#include "base/json.hpp"

namespace jx {

/// A user's file, as a report that may be posted names it.
struct InputFile {
  std::string path;
  std::string checksum;
};

InputFile describe_input(const std::string& path, std::string_view content);

void map_json(Json& json, InputFile& file);

}  // namespace jx
