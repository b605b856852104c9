#include "commands/scenario/reading.hpp"

#include <algorithm>
#include <set>

#include "base/format.hpp"
#include "base/text.hpp"
#include "commands/scenario/plan.hpp"
#include "commands/scenario/symptoms.hpp"

namespace jx {
namespace {

constexpr int kScriptVersion = 1;
constexpr std::size_t kLongestName = 40;

std::vector<std::string> with_declarations(std::vector<std::string> keys) {
  keys.insert(keys.end(), {"contexts", "threads", "streams", "events", "buffers", "steps"});
  return keys;
}

/// Prose may be a list of lines, since JSON has no other way to wrap it.
std::vector<std::string> lines_of(const Json& object, const std::string& key) {
  std::vector<std::string> lines;
  for (const Json& line : one_or_many(object, key)) lines.push_back(line.as<std::string>());
  return lines;
}

Story read_story(Json& json, const std::string& default_name) {
  Story story;
  story.name = default_name;
  if (json.has("name")) {
    json.field("name", story.name);
    require_plain_name(json.member("name"), story.name);
  }
  story.title = join(lines_of(json, "title"), " ");
  story.symptom = join(lines_of(json, "symptom"), " ");
  story.cause = join(lines_of(json, "cause"), " ");
  story.fix = join(lines_of(json, "fix"), " ");
  json.field_or_default("hypothesis", story.hypothesis);
  story.notes = lines_of(json, "notes");
  return story;
}

std::vector<Target> targets_named(const Json& place, const std::string& name) {
  std::vector<std::string> known = EnumNames<Target>::names();
  known.insert(known.end(), {"before-thor", "everywhere"});
  const std::size_t index = naming(place.path(), [&] { return match_name("board", name, known); });
  if (index < all_targets().size()) return {all_targets()[index]};
  if (known[index] == "everywhere") return all_targets();
  return {Target::Nano, Target::Tx2, Target::Xavier, Target::Orin};
}

void read_expectation(const Json& json, Variant& variant) {
  std::map<Target, std::set<std::string>> ids;
  const auto add = [&](const Json& object, const std::string& key, const std::string& boards) {
    const std::vector<Target> targets = targets_named(object, boards);
    for (const Json& id : one_or_many(object, key)) {
      const std::string known = finding_ids()[index_of(id, "finding", finding_ids())];
      for (const Target target : targets) ids[target].insert(known);
    }
  };
  const Json expect = json.member("expect");
  if (expect.is_object()) {
    for (const std::string& boards : expect.keys()) add(expect, boards, boards);
  } else {
    add(json, "expect", "everywhere");
  }
  for (const Target target : all_targets()) {
    variant.expected[target].assign(ids[target].begin(), ids[target].end());
    if (!ids[target].empty()) variant.role = Role::Broken;
  }
}

Variant read_variant(const Json& script, const std::string& name,
                     const std::vector<std::string>& names) {
  Json json = script.member("variants").member(name);
  require_plain_name(json, name);
  require_known_keys(json, with_declarations({"role", "summary", "expect", "lucky"}));
  Variant variant;
  variant.name = name;
  variant.role = Role::Fix;
  read_expectation(json, variant);
  json.field_or_default("role", variant.role);
  json.field_or_default("lucky", variant.lucky);
  variant.summary = join(lines_of(json, "summary"), " ");
  naming(strf("variant '{}'", name), [&] {
    read_declarations(script, json, variant);
    variant.steps = read_steps((json.has("steps") ? json : script).member("steps"), variant, names);
    make_plan(variant);
  });
  return variant;
}

}  // namespace

void require_known_keys(const Json& object, const std::vector<std::string>& known) {
  for (const std::string& key : object.keys()) {
    if (std::find(known.begin(), known.end(), key) == known.end()) {
      object.fail(unknown_name("key", key, known));
    }
  }
}

void require_plain_name(const Json& place, const std::string& name) {
  if (name.empty() || name.size() > kLongestName ||
      lower(name).find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") !=
          std::string::npos) {
    place.fail(strf("a name is 1 to {} letters, digits, '-' and '_'", kLongestName));
  }
}

std::vector<Json> one_or_many(const Json& object, const std::string& key) {
  if (!object.has(key)) return {};
  const Json value = object.member(key);
  if (!value.is_list()) return {value};
  std::vector<Json> items;
  for (std::size_t i = 0; i < value.list(); ++i) items.push_back(value.element(i));
  return items;
}

std::size_t index_of(const Json& name, const char* what, const std::vector<std::string>& known) {
  const auto text = name.as<std::string>();
  return naming(name.path(), [&] { return match_name(what, text, known); });
}

Script read_script(const std::string& text, const std::string& default_name) {
  Json json = Json::parse(text);
  if (json.has("format")) json.fail("this is a report, not a scenario script");
  int version = kScriptVersion;
  json.field_or_default("script_version", version);
  if (version != kScriptVersion) {
    json.fail(strf("script_version is {}, and this jetson-xfer reads {}", version, kScriptVersion));
  }
  require_known_keys(json, with_declarations({"script_version", "name", "title", "symptom", "cause",
                                              "fix", "hypothesis", "notes", "variants"}));
  Script script{read_story(json, default_name), to_utf8(text), {}};
  const Json variants = json.member("variants");
  const std::vector<std::string> names = variants.keys();
  if (names.empty() || names.size() > limits::kVariants) {
    variants.fail(strf("a script has 1 to {} variants", limits::kVariants));
  }
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (match_name("variant", names[i], names) != i) {
      variants.fail(strf("'{}' differs from another variant's name only in case", names[i]));
    }
    script.variants.push_back(read_variant(json, names[i], names));
  }
  return script;
}

}  // namespace jx
