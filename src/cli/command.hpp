#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/error.hpp"

namespace jx {

// A command describes its options as data, and parser.cpp alone hands them to CLI11, which takes a
// small board most of a minute to compile.

struct Option {
  std::string name;   ///< "--size", or "FILE" for a positional argument.
  std::string value;  ///< The help's name for the value. A switch has none.
  std::string help;
  bool required = false;
  bool takes_many = false;  ///< Only a positional argument can take many.
};

/// The text that the user gave for each option.
class Arguments {
 public:
  void add(const std::string& name, const std::string& text) { given_[name].push_back(text); }

  bool has(const std::string& name) const { return given_.count(name) != 0; }

  std::vector<std::string> all(const std::string& name) const {
    return has(name) ? given_.at(name) : std::vector<std::string>{};
  }

  /// If the option was given twice, the last text counts.
  std::optional<std::string> text(const std::string& name) const {
    if (!has(name)) return std::nullopt;
    return given_.at(name).back();
  }

  /// If the option was given, sets `value` to `parse(text)`. An InputError names the option.
  template <class T, class Parse>
  void read(const std::string& name, T& value, Parse parse) const {
    if (const auto typed = text(name)) value = naming(name, [&] { return parse(*typed); });
  }

  std::vector<std::string> program;  ///< The command line that follows "--".
  std::vector<std::string> words;    ///< Every argument, as typed.

 private:
  std::map<std::string, std::vector<std::string>> given_;
};

struct Command {
  std::string name;
  std::string summary;
  std::string examples;
  std::vector<Option> options;
  std::function<Exit(const Arguments&)> run;  ///< None for a command that has subcommands.
  std::vector<Command> subcommands = {};
  bool takes_program = false;
};

/// A parser for Arguments::read.
std::function<int(const std::string&)> integer_in(int low, int high);

/// A parser for a duration whose unit may be left out to mean seconds. It gives microseconds.
std::function<double(const std::string&)> seconds_in(double low_us, double high_us);

}  // namespace jx
