#include "output/report/envelope.hpp"

#include "base/format.hpp"
#include "build_info.hpp"

namespace jx {
namespace {

constexpr const char* kFormat = "jetson-xfer";

}  // namespace

Tool this_tool() {
  Tool tool{JX_VERSION, JX_COMMIT};
  if (tool.commit->empty()) tool.commit.reset();
  return tool;
}

std::string version_phrase(const Tool& tool) {
  return tool.version + (tool.commit ? " (" + *tool.commit + ")" : "");
}

Machine describe_machine(const std::optional<GpuDescription>& gpu, const Board& board) {
  if (!gpu) return {{}, {}, {}, {}, {}, board};
  return {gpu->name, gpu->traits.integrated, gpu->cuda_runtime, gpu->cuda_driver, gpu->traits,
          board};
}

std::string report_kind(const Json& document) {
  if (!document.is_object() || !document.has("format") || !document.member("format").is_string() ||
      document.member("format").as<std::string>() != kFormat) {
    document.fail("not a jetson-xfer report");
  }
  const Json version = document.member("format_version");
  const int number = version.as<int>();
  if (number < 1) version.fail("versions start at 1");
  if (number > kFormatVersion) {
    version.fail(strf("{} is newer than this jetson-xfer reads ({}); update jetson-xfer", number,
                      kFormatVersion));
  }
  return document.member("kind").as<std::string>();
}

void map_json(Json& json, Tool& tool) {
  json.field("version", tool.version);
  json.field("commit", tool.commit);
}

void map_json(Json& json, Machine& machine) {
  json.field("gpu", machine.gpu);
  json.field("integrated", machine.integrated);
  json.field("cuda_runtime", machine.cuda_runtime);
  json.field("cuda_driver", machine.cuda_driver);
  json.field("board", machine.board.model);
  json.field("soc", machine.board.soc);
  json.field("l4t", machine.board.l4t);
  json.field("jetpack", machine.board.jetpack);
  json.field("power_mode", machine.board.power_mode);
  json.field("faster_power_mode", machine.board.faster_power_mode);
  json.field("clocks_locked", machine.board.clocks_locked);
  json.field("attributes", machine.attributes);
  json.field_or_default("from_copy", machine.board.from_copy);
  json.field("conditions", machine.conditions);
}

void map_format(Json& json, const std::string& kind) {
  if (json.reading()) {
    const std::string found = report_kind(json);
    if (found != kind) json.fail(strf("it is a '{}' report, not a '{}' report", found, kind));
    return;
  }
  std::string format = kFormat;
  int version = kFormatVersion;
  std::string own_kind = kind;
  json.field("format", format);
  json.field("format_version", version);
  json.field("kind", own_kind);
}

}  // namespace jx
