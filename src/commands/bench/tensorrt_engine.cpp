#include "commands/bench/tensorrt_engine.hpp"

#include "base/format.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

/// The shapes that an engine's first profile allows for one input.
struct ShapeRange {
  std::string name;
  Dimensions least;
  Dimensions best;
  Dimensions most;

  bool holds(const Dimensions& shape) const {
    return shape.size() == least.size() && shape.size() == most.size() &&
           std::equal(least.begin(), least.end(), shape.begin(), std::less_equal<>()) &&
           std::equal(most.begin(), most.end(), shape.begin(), std::greater_equal<>());
  }

  std::string phrase() const {
    return strf("from {} to {}", format_dimensions(least), format_dimensions(most));
  }
};

ShapeRange range_in(const Json& json) {
  const auto shape = [&](const char* key) { return json.member(key).as<Dimensions>(); };
  return {json.member("name").as<std::string>(), shape("least"), shape("best"), shape("most")};
}

/// A shape with no name is for the only dynamic input.
InputShape shape_for(const ShapeRange& range, const std::vector<InputShape>& given, bool is_only) {
  const auto last = std::find_if(given.rbegin(), given.rend(), [&](const InputShape& one) {
    return one.name == range.name || (one.name.empty() && is_only);
  });
  if (last == given.rend()) {
    if (range.least == range.most) return {range.name, range.most};
    throw InputError(
        strf("the input '{0}' has a dynamic shape, {1}. Give the one that you run, such as --shape "
             "{0}:{2}",
             range.name, range.phrase(), format_dimensions(range.best)));
  }
  if (!range.holds(last->shape)) {
    throw InputError(strf("--shape {}: the engine takes '{}' {}", format_dimensions(last->shape),
                          range.name, range.phrase()));
  }
  return {range.name, last->shape};
}

std::vector<InputShape> shapes_for(const Json& dynamic, const std::vector<InputShape>& given) {
  std::vector<InputShape> shapes;
  for (std::size_t i = 0; i < dynamic.list(); ++i) {
    shapes.push_back(shape_for(range_in(dynamic.element(i)), given, dynamic.list() == 1));
  }
  return shapes;
}

/// A shape may also be given for a static input, as it may to trtexec, if it is that input's own.
void require_all_used(const std::vector<InputShape>& given, const std::vector<Tensor>& inputs) {
  std::vector<std::string> known;
  known.reserve(inputs.size());
  for (const Tensor& input : inputs) known.push_back(describe(input));
  for (const InputShape& one : given) {
    const auto fits = [&](const Tensor& input) {
      return (one.name.empty() || one.name == input.name) && one.shape == input.shape;
    };
    if (std::any_of(inputs.begin(), inputs.end(), fits)) continue;
    throw InputError(strf("--shape {}{} fits none of the engine's inputs: {}",
                          one.name.empty() ? "" : one.name + ":", format_dimensions(one.shape),
                          join_prose(known)));
  }
}

/// The log's lines, without "[12/31/2026-12:21:18] [TRT] [E] " before each, and each only once.
std::vector<std::string> messages_in(const Json& reply) {
  constexpr std::size_t kMostMessages = 3;
  constexpr std::size_t kLongestMessage = 400;
  std::vector<std::string> messages;
  for (const std::string& line : reply.member("log").as<std::vector<std::string>>()) {
    const std::size_t tag = line.find("[TRT] [");
    std::string text =
        trim(line.substr(tag == std::string::npos ? 0 : line.find(']', tag + 6) + 1));
    text = head_of(text, kLongestMessage);
    const bool is_new = std::find(messages.begin(), messages.end(), text) == messages.end();
    if (is_new && !text.empty() && messages.size() < kMostMessages) messages.push_back(text);
  }
  return messages;
}

/// What to do about the failures that people meet most, by the words that TensorRT has for them.
std::string remedy_for(const std::string& log) {
  const auto says = [text = lower(log)](std::initializer_list<const char*> phrases) {
    return std::any_of(phrases.begin(), phrases.end(),
                       [&](const char* phrase) { return text.find(phrase) != std::string::npos; });
  };
  if (says({"plugincreator", "plugin creator", "cannot find plugin", "getcreator"})) {
    return "It needs a plugin: name its library with --plugin";
  }
  if (says({"host code", "hostcode"})) {
    return "It carries a runtime of its own, which we do not run. Build it without "
           "--versionCompatible";
  }
  if (says({"compute capabilit", "incompatible device", "expecting compute"})) {
    return "It was built for another GPU. Build it again on this one";
  }
  if (says({"version", "magic"})) {
    return "It was built by another version of TensorRT. Build it again with this one";
  }
  return says({"size", "end of"}) ? "It may be cut short. Copy or build it again" : "";
}

std::string failure_in(const Json& reply, const char* otherwise) {
  const std::string error =
      reply.has("error") ? reply.member("error").as<std::string>() : otherwise;
  const std::vector<std::string> log = messages_in(reply);
  return log.empty() ? error : strf("{}. TensorRT says: \"{}\"", error, join(log, " "));
}

/// JSON's strings hold only UTF-8, and a path need not be that.
Json with_path(const char* key, const std::string& path, Json request = Json::for_writing()) {
  std::vector<int> bytes;
  bytes.reserve(path.size());
  for (const char c : path) bytes.push_back(static_cast<unsigned char>(c));
  request.field(key, bytes);
  return request;
}

}  // namespace

TensorRtEngine::TensorRtEngine(const Adapter& adapter, const ModelRequest& request)
    : adapter_(adapter) {
  for (const PluginPath& plugin : request.plugins) {
    naming(strf("--plugin '{}'", plugin.path),
           [&] { ask("load_plugin", with_path("path", plugin.path)); });
  }
  naming(strf("--model '{}'", request.path), [&] {
    Json load = with_path("cache", request.cache_path, with_path("path", request.path));
    std::uint64_t offset = request.offset;
    load.field("offset", offset);
    const Json engine = ask("load", load);
    warnings_ = messages_in(engine);
    loaded_.sha256 = engine.member("sha256").as<std::string>();
    loaded_.call = engine.member("call").as<std::string>();
    loaded_.order = engine.member("order").as<std::vector<std::string>>();
    for (const std::string& name : engine.member("on_host").as<std::vector<std::string>>()) {
      throw InputError(
          strf("'{}' is a shape tensor, whose values we have no way to give or check. "
               "Export the model with that size as a constant",
               name));
    }
    std::vector<InputShape> shapes = shapes_for(engine.member("dynamic"), request.shapes);
    Json set = Json::for_writing();
    set.field("shapes", shapes);
    Json tensors = ask("set_shapes", set);
    tensors.field("inputs", loaded_.inputs);
    tensors.field("outputs", loaded_.outputs);
  });
  require_all_used(request.shapes, loaded_.inputs);
}

Json TensorRtEngine::ask(const char* what, Json request) const {
  std::string verb = what;
  request.field("do", verb);
  Json reply = Json::parse(adapter_.ask(request.dump_line().c_str()));
  if (verb == "log" || !reply.has("error")) return reply;
  const std::string log = join(messages_in(reply), " ");
  if (lower(log).find("memory") != std::string::npos) {
    throw Error(Exit::CannotRun, "the engine did not fit in memory: " + failure_in(reply, ""));
  }
  const std::string remedy = verb == "load" ? remedy_for(log) : "";
  throw InputError(failure_in(reply, "") + (remedy.empty() ? "" : " " + remedy));
}

void TensorRtEngine::enqueue(void* const* addresses, void* stream) {
  if (adapter_.enqueue(addresses, stream) != 0) return;
  throw Error(Exit::RunFailed, failure_in(ask("log", Json::for_writing()), "the enqueue failed"));
}

void TensorRtEngine::describe(EngineConfig& config) const {
  config.sha256 = loaded_.sha256;
  config.call = loaded_.call;
  config.order = loaded_.order;
  config.inputs = loaded_.inputs;
  config.outputs = loaded_.outputs;
}

}  // namespace jx
