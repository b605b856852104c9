#include "commands/bench/model_request.hpp"

#include "base/text.hpp"
#include "output/report/bench_config.hpp"

namespace jx {

std::vector<InputShape> parse_input_shapes(const std::string& text) {
  std::vector<InputShape> inputs;
  for (const std::string& item : split(text, ',')) {
    // A name from TensorFlow has a colon of its own, and trtexec wants that one in quotes.
    const std::size_t colon = item.find_last_of(":=");
    InputShape input{colon == std::string::npos ? "" : trim(item.substr(0, colon)), {}};
    if (input.name.size() > 1 && input.name.front() == '\'' && input.name.back() == '\'') {
      input.name = input.name.substr(1, input.name.size() - 2);
    }
    const std::string sides = lower(item.substr(colon + 1));
    if (sides.find('x') == std::string::npos && input.name.empty()) {
      throw InputError("'" + text + "' is not a shape such as input:1x3x512x512");
    }
    for (const std::string& side : split(sides, 'x')) {
      input.shape.push_back(parse_integer(side, 1, 1LL << 31U));
    }
    inputs.push_back(input);
  }
  return inputs;
}

void map_json(Json& json, InputShape& input) {
  json.field("name", input.name);
  json.field("shape", input.shape);
}

void map_json(Json& json, PluginPath& plugin) {
  json.bytes_field("path", plugin.path);
}

void map_json(Json& json, ModelRequest& request) {
  json.bytes_field("path", request.path);
  json.field("offset", request.offset);
  json.bytes_field("cache_path", request.cache_path);
  json.field("plugins", request.plugins);
  json.field("shapes", request.shapes);
  json.field("output", request.output);
  json.field("size", request.size);
  json.field("payloads_were_given", request.payloads_were_given);
}

}  // namespace jx
