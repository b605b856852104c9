#include "output/report/input_file.hpp"

#include "base/checksum.hpp"
#include "base/format.hpp"
#include "base/os/files.hpp"

namespace jx {

InputFile describe_input(const std::string& path, std::string_view content) {
  return {anonymous_path(path), strf("{:016x}", checksum(content.data(), content.size()))};
}

void map_json(Json& json, InputFile& file) {
  json.field("path", file.path);
  json.field("checksum", file.checksum);
}

}  // namespace jx
