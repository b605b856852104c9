#include "base/redaction.hpp"

#include <arpa/inet.h>

#include <cctype>
#include <functional>
#include <regex>
#include <utility>

#include "base/text.hpp"

namespace jx {
namespace {

constexpr std::size_t kLongestText = 1000;
constexpr const char* kSecret = "SECRET";
constexpr const char* kAddress = "ADDRESS";

enum class TextKind { Source, Argument };

bool is_name_byte(char c) {
  return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_';
}

/// "api_key" for --api-key, API_KEY and apiKey.
std::string snake_case(const std::string& name) {
  static const std::regex hump("([a-z0-9])([A-Z])|[-.]");
  return lower(std::regex_replace(name, hump, "$1_$2"));
}

/// What stands for the value of this flag, variable or function; null if that may stay. Common
/// words count only at the name's end, so --key-frames and --max-tokens keep theirs.
const char* mask_for(const std::string& name) {
  static const std::regex secret(
      "pass(w(or)?d|phrase|code)|secret|credential|(api|access|auth|private|license)_?key|"
      "token(_(value|str|string|b64|hex))?\\d*$|"
      "(^|_)(key|pass|pwd?|psk|auth|authorization|bearer|cookie|creds|jwt|otp|signature|user|"
      "username|login|email)\\d*$");
  static const std::regex address(
      "(host|hostname|addr|address)\\d*$|(^|_)(hosts|servers?|ip|ipv[46]|endpoint|brokers?|peers?|"
      "remote|proxy|gateway|domain|master|connect|connection|url)\\d*$");
  static const std::regex negated("^_*no_");
  const std::string words = snake_case(name);
  if (std::regex_search(words, negated)) return nullptr;
  if (std::regex_search(words, secret)) return kSecret;
  return std::regex_search(words, address) ? kAddress : nullptr;
}

/// One text, and the rules that are applied to it in turn.
class Redaction {
 public:
  Redaction(const std::string& text, TextKind kind)
      : text_(text.substr(0, kLongestText)), kind_(kind) {}

  /// A mask can bring two things side by side that were not, so this goes on until nothing changes.
  std::string result() {
    constexpr int kMostPasses = 8;
    std::string before;
    for (int pass = 0; pass < kMostPasses && std::exchange(before, text_) != text_; ++pass) {
      mask_addresses();
      mask_named_values();
      mask_tokens();
      mask_hosts();
      text_ = text_.substr(0, kLongestText);
    }
    return text_;
  }

 private:
  using Choose = std::function<const char*(const std::smatch&)>;

  /// Puts what `choose` gives in the place of the pattern's last group, unless that is null.
  void mask(const std::regex& pattern, const Choose& choose) {
    std::smatch found;
    for (std::size_t from = 0; from < text_.size();) {
      const auto start = text_.cbegin() + static_cast<std::ptrdiff_t>(from);
      const auto flags =
          from > 0 ? std::regex_constants::match_prev_avail : std::regex_constants::match_default;
      if (!std::regex_search(start, text_.cend(), found, pattern, flags)) return;
      const auto& value = found[found.size() - 1];
      const std::size_t at = offset_of(value);
      const char* with = choose(found);
      // A value that stays may itself hold a name and a value.
      from = with != nullptr ? at + std::string_view(with).size()
                             : offset_of(found[1]) + static_cast<std::size_t>(found.length(1));
      if (with != nullptr) text_.replace(at, static_cast<std::size_t>(value.length()), with);
    }
  }

  std::size_t offset_of(const std::ssub_match& part) const {
    return static_cast<std::size_t>(part.first - text_.cbegin());
  }

  char byte_before(const std::ssub_match& part) const {
    return part.first == text_.cbegin() ? ' ' : *(part.first - 1);
  }

  /// Whether this is part of an argument, a string or a comment, and so is not code.
  bool is_prose(const std::ssub_match& part) const {
    if (kind_ == TextKind::Argument) return true;
    char quote = 0;
    for (std::size_t i = 0; i < offset_of(part); ++i) {
      const char c = text_[i];
      if (quote != 0) {
        if (c == '\\') ++i;
        if (c == quote) quote = 0;
      } else if (c == '"' || c == '\'') {
        quote = c;
      } else if (c == '#' || (c == '/' && (text_[i + 1] == '/' || text_[i + 1] == '*'))) {
        return true;
      }
    }
    return quote != 0;
  }

  /// Every release has taken these out, so they come first, as they did in a saved report.
  void mask_addresses() {
    static const std::regex address(
        R"(([A-Za-z][\w+.-]*://[^\s"',)]*|\b\d{1,3}(?:\.\d{1,3}){3}\b(?::\d+)?|)"
        R"([\w.-]+@[\w-]+\.[\w.-]+:\S*|[\w.-]+\.(?:local|lan)\b(?![(.\w])(?::\d+)?))");
    mask(address, [](const std::smatch&) { return kAddress; });
  }

  void mask_named_values() {
    // token = "x", "token": "x", env["TOKEN"] = "x", char key[] = "x", login("x"), "--token", "x"
    static const std::string before_quote =
        R"(\b([A-Za-z_][\w.-]*)(?:\\?["']\s*,|(?:\\?["']\]?|\[\w*\]|: ?\w+)?\s*(?::=|[=!]?=|:|[({]+)|)"
        R"( (?=["']))\s*[bfruBFRU]{0,2})";
    static const std::regex quoted[] = {std::regex(before_quote + R"re(\\"([^"\\]+))re"),
                                        std::regex(before_quote + R"re("+((?:\\.|[^"\\])+))re"),
                                        std::regex(before_quote + R"('+((?:\\.|[^'\\])+))")};
    for (const std::regex& pattern : quoted) {
      mask(pattern, [&](const std::smatch& found) {
        return is_prose(found[2]) ? mask_for(found[1]) : nullptr;
      });
    }
    // --token x, --token=x, TOKEN=x, token:=x, Authorization: Bearer x
    static const std::string value = R"((?:(?:[Bb]earer|Basic|[Tt]oken) +)?[^\s"'\\]+))";
    static const std::regex bare[] = {
        std::regex(R"((?:^|[\s"'])--?([A-Za-z][\w.-]*) +((?!--))" + value),
        std::regex(R"(\b([A-Za-z_][\w.-]*)["']? *(?::=|=|:(?!:)) *((?![bfru]{0,2}["']))" + value)};
    for (const std::regex& pattern : bare) {
      mask(pattern, [&](const std::smatch& found) {
        return is_prose(found[1]) && is_prose(found[2]) ? mask_for(found[1]) : nullptr;
      });
    }
  }

  /// These are known by their shape: Hugging Face, GitHub, GitLab, NGC, OpenAI, Slack, AWS, Google,
  /// and a JSON web token.
  void mask_tokens() {
    static const std::regex token(
        R"(\b((?:hf_|gh[opsur]_|github_pat_|glpat-|nvapi-|sk-|xox[abprs]-|AIza)[\w-]{20,}|)"
        R"(A[KS]IA[A-Z0-9]{16}|eyJ[\w-]{8,}\.[\w.-]+))");
    static const std::regex bearer(R"(\b(Bearer) +([^\s"'\\]+))");
    mask(token, [&](const std::smatch& found) { return is_prose(found[1]) ? kSecret : nullptr; });
    mask(bearer, [&](const std::smatch& found) { return is_prose(found[1]) ? kSecret : nullptr; });
  }

  void mask_hosts() {
    static const std::regex six(
        R"((\[?[\dA-Fa-f]*:[\dA-Fa-f]*:[\dA-Fa-f:]*(?:%\w+)?(?:\](?::\d+)?)?))");
    mask(six, [&](const std::smatch& found) { return is_ipv6(found[1]) ? kAddress : nullptr; });
    static const std::regex hosts[] = {
        // A hardware address, and user:password@host:path.
        std::regex(R"(\b((?:[\dA-Fa-f]{2}:){5}[\dA-Fa-f]{2})\b)"),
        std::regex(R"((?:^|[\s"'=,<])([^\s"'=,<@(]+@[A-Za-z][\w.-]*(?::[^\s"',)]*)?))"),
        // A name in a common domain, and any name with a likely port.
        std::regex(
            R"(\b((?:[A-Za-z\d][\w-]*\.)+(?:com|org|net|edu|gov|io|ai|dev|cloud|internal|)"
            R"(intranet|localdomain|corp|home|arpa|uk|de|fr|cn|jp|kr|eu)(?![\w(-]|\.\w)(?::\d+)?))"),
        std::regex(R"(\b([A-Za-z][\w.-]*:(?:22|80|443|554|\d{4,5}))(?![\w:]|\.\d))")};
    for (const std::regex& pattern : hosts) {
      mask(pattern, [&](const std::smatch& found) {
        static const std::regex source_line(R"(\.(py|cu|cuh|c|cc|cpp|h|hpp):\d+$)");
        const bool is_host = is_prose(found[1]) && !std::regex_search(found.str(1), source_line);
        return is_host ? kAddress : nullptr;
      });
    }
  }

  /// A slice such as x[::2], and a name such as a::b, would parse as one too.
  bool is_ipv6(const std::ssub_match& part) const {
    const std::string whole = part.str();
    const std::size_t start = whole[0] == '[' ? 1 : 0;
    const std::string address = whole.substr(start, whole.find_first_of("%]") - start);
    const char before = byte_before(part);
    in6_addr parsed{};
    return is_prose(part) && !is_name_byte(before) && before != ')' && before != ']' &&
           (part.second == text_.cend() || !is_name_byte(*part.second)) &&
           address.find_first_of("0123456789") != std::string::npos &&
           ::inet_pton(AF_INET6, address.c_str(), &parsed) == 1;
  }

  std::string text_;
  TextKind kind_;
};

/// The mask for all of `word`, if the word before it is a flag that takes a secret or a host.
const char* mask_after(const std::string& before, const std::string& word) {
  static const std::regex flag(R"(--?([A-Za-z][\w.-]*))");
  std::smatch name;
  if (word.empty() || starts_with(word, "--") || !std::regex_match(before, name, flag))
    return nullptr;
  // curl's -u takes user:password.
  static const std::regex login(R"([\w.@-]+:[^/]+)");
  if (before == "-u" && std::regex_match(word, login)) return kSecret;
  return mask_for(name[1]);
}

/// A value that has a word to itself may hold spaces and quotes.
std::string without_own_value(const std::string& word) {
  static const std::regex assignment(R"(^(-{0,2}([A-Za-z_][\w.-]*):?=)[^])");
  std::smatch found;
  const char* with = std::regex_search(word, found, assignment) ? mask_for(found[2]) : nullptr;
  return with != nullptr ? found.str(1) + with : word;
}

}  // namespace

std::string redacted_source(const std::string& line) {
  return Redaction(line, TextKind::Source).result();
}

std::string redacted_label(const std::string& label) {
  return Redaction(label, TextKind::Argument).result();
}

std::vector<std::string> redacted_command(const std::vector<std::string>& words) {
  std::vector<std::string> safe;
  std::string before;
  for (const std::string& whole : words) {
    const std::string word = whole.substr(0, kLongestText);
    const char* with = mask_after(before, word);
    const bool is_script = before == "-c" || before == "-lc";
    safe.push_back(with != nullptr ? with
                                   : redacted_label(is_script ? word : without_own_value(word)));
    before = word;
  }
  return safe;
}

std::string without_home_folders(const std::string& text) {
  static const std::regex home(R"((/run)?/(home|media)/[^/\s"',)]+)");
  return std::regex_replace(text, home, "~");
}

}  // namespace jx
