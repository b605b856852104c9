#include <algorithm>

#include "base/format.hpp"
#include "commands/scenario/reading.hpp"

namespace jx {
namespace {

std::vector<std::string> keys_of(Verb verb) {
  static const std::map<Verb, std::vector<std::string>> own = {
      {Verb::Launch, {"stream", "reads", "writes", "takes", "flat", "faults"}},
      {Verb::Copy, {"to", "stream", "flat"}},
      {Verb::Attach, {"to", "stream"}},
      {Verb::Record, {"stream"}},
      {Verb::Wait, {"stream"}},
      {Verb::Query, {"once"}},
      {Verb::Time, {"events_on", "steps"}},
      {Verb::Repeat, {"steps"}},
      {Verb::Release, {"stream"}}};
  std::vector<std::string> keys = {name_of(verb)};
  if (own.count(verb) != 0) keys.insert(keys.end(), own.at(verb).begin(), own.at(verb).end());
  keys.insert(keys.end(), {"thread", "only", "except"});
  return keys;
}

Verb verb_of(const Json& json) {
  const std::vector<std::string> verbs = EnumNames<Verb>::names();
  const std::vector<std::string> keys = json.keys();
  const auto found = std::find_first_of(keys.begin(), keys.end(), verbs.begin(), verbs.end());
  if (found == keys.end()) json.fail(unknown_name("step", keys.empty() ? "" : keys.front(), verbs));
  const auto second = std::find_first_of(found + 1, keys.end(), verbs.begin(), verbs.end());
  if (second != keys.end() && *found != "launch") {
    json.fail(strf("a step does one thing, and this has both '{}' and '{}'", *found, *second));
  }
  return parse_enum<Verb>(*found);
}

class StepReader {
 public:
  StepReader(const Variant& variant, const std::vector<std::string>& variant_names)
      : variant_(variant), variant_names_(variant_names) {}

  struct Scope {
    std::size_t thread = 0;
    int depth = 0;
    bool counted = false;
  };

  std::vector<Step> read_list(const Json& list, const Scope& scope) {
    if (scope.depth > limits::kNesting) {
      list.fail(strf("steps may be nested {} deep", limits::kNesting));
    }
    std::vector<Step> steps;
    for (std::size_t i = 0; i < list.list(); ++i) {
      Json json = list.element(i);
      const Verb verb = verb_of(json);
      require_known_keys(json, keys_of(verb));
      if (!applies(json)) continue;
      Step step;
      step.verb = verb;
      step.number = ++count_;
      step.place = json.path();
      step.thread = json.has("thread")
                        ? index_of(json.member("thread"), "thread", names_in(variant_.threads))
                        : scope.thread;
      read_options(json, step);
      read_subject(json, step, scope);
      steps.push_back(std::move(step));
    }
    return steps;
  }

 private:
  bool applies(const Json& json) const {
    const auto lists_this = [&](const char* key) {
      bool listed = false;
      for (const Json& name : one_or_many(json, key)) {
        listed |= variant_names_[index_of(name, "variant", variant_names_)] == variant_.name;
      }
      return listed;
    };
    const bool excepted = lists_this("except");
    return (lists_this("only") || !json.has("only")) && !excepted;
  }

  void read_options(Json& json, Step& step) const {
    for (const char* key : {"stream", "events_on"}) {
      if (json.has(key)) {
        step.stream = index_of(json.member(key), "stream", names_in(variant_.streams));
      }
    }
    const bool is_enqueued = step.verb == Verb::Launch || step.verb == Verb::Attach ||
                             step.verb == Verb::Record || step.verb == Verb::Wait;
    if (is_enqueued && !step.stream) step.stream = kDefaultStream;
    json.field_or_default("flat", step.flat);
    json.field_or_default("faults", step.faults);
    json.field_or_default("once", step.once);
    if (json.has("takes")) step.duration_us = duration(json.member("takes"), limits::kKernelUs);
  }

  /// The value of the verb's own key, and what goes with it.
  void read_subject(Json& json, Step& step, const Scope& scope) {
    const Json subject = json.member(name_of(step.verb));
    const auto operand = [&](const Json& value, bool whole = false) {
      return read_operand(value, variant_, scope.counted, whole);
    };
    switch (step.verb) {
      case Verb::Launch:
        step.name = plain_name(subject);
        for (const Json& input : one_or_many(json, "reads")) step.reads.push_back(operand(input));
        for (const Json& output : one_or_many(json, "writes")) {
          if (step.target) output.fail("a kernel writes one buffer; use two launches");
          step.target = operand(output);
        }
        break;
      case Verb::Copy:
        step.reads = {operand(subject)};
        step.target = operand(json.member("to"));
        break;
      case Verb::Read:
        step.reads = {operand(subject)};
        break;
      case Verb::Write:
        step.target = operand(subject);
        break;
      case Verb::Attach:
        json.field("to", step.attachment);
        [[fallthrough]];
      case Verb::Acquire:
      case Verb::Release:
      case Verb::Allocate:
      case Verb::Free:
        step.target = operand(subject, true);
        break;
      case Verb::Record:
      case Verb::Wait:
        step.event = index_of(subject, "event", names_in(variant_.events));
        break;
      case Verb::Sync:
      case Verb::Query:
        read_awaited(subject, step);
        break;
      case Verb::Sleep:
        step.duration_us = duration(subject, limits::kTotalUs);
        break;
      case Verb::Time:
        step.name = plain_name(subject);
        step.body = read_list(json.member("steps"), {step.thread, scope.depth + 1, scope.counted});
        break;
      case Verb::Repeat:
        json.field("repeat", step.times, 1, limits::kRepeat);
        step.body = read_list(json.member("steps"), {step.thread, scope.depth + 1, true});
        break;
    }
  }

  void read_awaited(const Json& subject, Step& step) const {
    std::vector<std::string> names = syncable_names(variant_);
    if (step.verb == Verb::Query) names.pop_back();  // CUDA has no query of a device
    const std::size_t index = index_of(subject, "stream or event", names);
    if (index < variant_.streams.size()) {
      step.stream = index;
    } else if (index < variant_.streams.size() + variant_.events.size()) {
      step.event = index - variant_.streams.size();
    }
  }

  static std::string plain_name(const Json& value) {
    auto name = value.as<std::string>();
    require_plain_name(value, name);
    return name;
  }

  static double duration(const Json& value, double longest_us) {
    return parse_value(
        value, [&](const std::string& text) { return parse_duration_us(text, 0, longest_us); });
  }

  const Variant& variant_;
  const std::vector<std::string>& variant_names_;
  int count_ = 0;
};

}  // namespace

std::vector<Step> read_steps(const Json& list, const Variant& variant,
                             const std::vector<std::string>& variant_names) {
  return StepReader(variant, variant_names).read_list(list, {});
}

}  // namespace jx
