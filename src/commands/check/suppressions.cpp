#include "commands/check/suppressions.hpp"

#include <fnmatch.h>

#include <algorithm>

#include "base/format.hpp"
#include "base/os/files.hpp"
#include "base/text.hpp"
#include "base/units.hpp"
#include "commands/trace/privacy.hpp"
#include "core/model/hazard_kind.hpp"
#include "output/report/redacted_report.hpp"

namespace jx {
namespace {

/// Takes the first word off, and returns it.
std::string take_word(std::string& text) {
  const std::size_t end = std::min(text.size(), text.find_first_of(" \t"));
  std::string word = text.substr(0, end);
  text = trim(text.substr(end));
  return word;
}

/// A file's name has a dot or a slash, and a function's has no hyphen.
bool is_meant_as_finding(const std::string& word) {
  return word.find('-') != std::string::npos && word.find_first_of("./:") == std::string::npos;
}

/// Either may be the shorter way to name the file.
bool is_same_file(const std::string& a, const std::string& b) {
  const auto tail_of = [](const std::string& path) {
    return "/" + path.substr(std::min(path.size(),
                                      starts_with(path, "~/") ? 2 : path.find_first_not_of('/')));
  };
  return ends_with(tail_of(a), tail_of(b)) || ends_with(tail_of(b), tail_of(a));
}

bool has_wildcard(const std::string& place) {
  return place.find_first_of("*?[") != std::string::npos;
}

/// A C++ function's own name may hold a star or brackets, so it is first tried as it is.
bool is_named(const std::string& name, const std::string& pattern) {
  return name == pattern || (!name.empty() && ::fnmatch(pattern.c_str(), name.c_str(), 0) == 0);
}

/// A pattern may leave out the file's first folders. If it is absolute, it may have more of them.
bool is_file_like(const std::string& file, const std::string& pattern) {
  if (!has_wildcard(pattern)) return false;
  if (is_named(file, pattern) || is_named(file, "*/" + pattern)) return true;
  if (pattern[0] != '/' && pattern[0] != '~') return false;
  // What is left must still name something, or /opt/vendor/* would match every file.
  const std::size_t wildcard = pattern.find_first_of("*?[");
  for (std::size_t start = 0; (start = pattern.find('/', start) + 1) != 0 && start < wildcard;) {
    if (is_named(file, pattern.substr(start))) return true;
  }
  return false;
}

/// A pattern that no finding has is refused, like a misspelt name.
std::string finding_named(const std::string& word) {
  const auto& findings = EnumNames<HazardKind>::names();
  const auto is_it = [&](const std::string& finding) { return is_named(finding, word); };
  return std::any_of(findings.begin(), findings.end(), is_it)
             ? word
             : name_of(parse_enum<HazardKind>(word));
}

/// A recording's rules are read again from their saved text, so the place must still match.
std::string without_users_folder(const std::string& place) {
  if (place[0] != '/') return place;
  const std::string cut = without_home(place);
  const bool keeps_tail = starts_with(cut, "~/") && ends_with(place, cut.substr(1));
  return cut == place || keeps_tail ? cut : anonymous_path(place);
}

}  // namespace

Suppression read_suppression(std::string text) {
  // A line that is pasted from a report goes on after its place.
  constexpr std::size_t kLongestRule = 1000;
  text = text.substr(0, kLongestRule);
  const std::size_t source = start_of_quoted_source(text);
  Suppression suppression{text.substr(0, source) + without_names(text.substr(source)), "", "",
                          std::nullopt};
  std::string rest = text;
  std::string word = take_word(rest);
  if (word == "possible") word = take_word(rest);
  if ((word == "*" || is_meant_as_finding(word)) && !rest.empty()) {
    suppression.finding = finding_named(word);
    text = rest;
  }
  text = trim(text.substr(0, text.find("   ")));
  const std::size_t colon = text.rfind(':');
  if (colon != std::string::npos && text.find("::") == std::string::npos) {
    if (text.substr(colon + 1) != "*") {
      suppression.line = naming("the line number", [&] {
        return static_cast<int>(parse_integer(text.substr(colon + 1), 1, INT32_MAX));
      });
    }
    text.resize(colon);
  }
  while (starts_with(text, "./")) text.erase(0, 2);
  const auto& findings = EnumNames<HazardKind>::names();
  if (text.empty() || std::count(findings.begin(), findings.end(), lower(text)) != 0) {
    throw InputError(
        "it names no file; write it as camera.py:12 or host-read-in-flight camera.py:12");
  }
  suppression.place = without_users_folder(text);
  if (const std::size_t at = suppression.text.find(text); at != std::string::npos)
    suppression.text.replace(at, text.size(), suppression.place);
  return suppression;
}

bool Suppression::matches(const CheckRow& row) const {
  const auto is_at = [&](const Place& at) {
    if (at.file && (is_same_file(*at.file, place) || is_file_like(*at.file, place)))
      return !line || line == at.line;
    return !line && (is_named(at.function, place) || is_named(at.module, place) ||
                     is_named(place_name(at), place));
  };
  return (finding.empty() || is_named(row.finding, finding)) &&
         (is_at(row.place) || is_at(row.other));
}

std::vector<Suppression> read_suppressions(std::string_view file) {
  const std::string text = to_utf8(file);
  if (text.find('\0') != std::string::npos) throw InputError("it is not a text file");
  std::vector<Suppression> suppressions;
  int number = 0;
  for (std::string line : split(text, text.find('\n') == std::string::npos ? '\r' : '\n')) {
    ++number;
    line = trim(line.substr(0, std::min(line.find(" #"), line.find("\t#"))));
    if (line.empty() || line[0] == '#') continue;
    suppressions.push_back(naming(strf("line {}", number), [&] { return read_suppression(line); }));
  }
  return suppressions;
}

}  // namespace jx
