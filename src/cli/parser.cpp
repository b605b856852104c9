#include "cli/parser.hpp"

#include <CLI/CLI.hpp>

#include "base/format.hpp"
#include "base/names.hpp"
#include "base/os/files.hpp"
#include "base/text.hpp"

namespace jx {
namespace {

bool is_flag(const std::string& word) {
  return word.size() > 1 && word[0] == '-';
}

void declare(CLI::App& app, const Command& command) {
  app.ignore_case();
  app.allow_extras();  // refuse_extras gives a better message than CLI11's.
  app.footer(
      std::string(command.takes_program ? "The program and its arguments follow --.\n\n" : "") +
      "Examples:\n" + command.examples);
  for (const Option& option : command.options) {
    CLI::Option* declared = option.value.empty() && is_flag(option.name)
                                ? app.add_flag(option.name)
                                : app.add_option(option.name)->type_name(option.value);
    declared->description(option.help)->ignore_case()->required(option.required);
    if (is_flag(option.name)) declared->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    if (option.takes_many) declared->expected(1, -1)->allow_extra_args();
  }
  if (!command.subcommands.empty()) app.require_subcommand(0, 1);
  for (const Command& child : command.subcommands) {
    declare(*app.add_subcommand(child.name, child.summary), child);
  }
}

void refuse_extras(const CLI::App& app, const Command& command) {
  for (const std::string& word : app.remaining()) {
    if (word == "--") continue;
    std::vector<std::string> known;
    if (is_flag(word)) {
      for (const CLI::Option* option : app.get_options()) {
        if (option->nonpositional()) known.push_back(option->get_name());
      }
      throw InputError(unknown_name("option", split(word, '=').front(), known));
    }
    for (const Command& child : command.subcommands) known.push_back(child.name);
    if (!known.empty()) throw InputError(unknown_name("command", word, known));
    if (command.takes_program) throw InputError(strf("put -- before the program: -- {} ...", word));
    throw InputError(strf("{} does not take the argument '{}'; see --help", command.name, word));
  }
}

Exit run(const CLI::App& app, const Command& command, Arguments arguments) {
  refuse_extras(app, command);
  for (const Command& child : command.subcommands) {
    const CLI::App* chosen = app.get_subcommand(child.name);
    if (chosen->parsed()) return run(*chosen, child, std::move(arguments));
  }
  if (!command.run) {
    write_output("/dev/stderr", app.help());
    throw InputError("name a command");
  }
  for (const Option& option : command.options) {
    for (const std::string& text : app.get_option(option.name)->results()) {
      // CLI11 takes the next word as the value even where that word is the next option.
      if (starts_with(text, "--")) throw InputError(option.name + " needs a value");
      arguments.add(option.name, text);
    }
  }
  return command.run(arguments);
}

}  // namespace

Exit parse_and_run(const Command& program, const std::string& version,
                   std::vector<std::string> words) {
  CLI::App app(program.summary, program.name);
  app.get_formatter()->column_width(26);
  app.set_version_flag("--version", version);
  declare(app, program);
  Arguments arguments;
  arguments.words = words;
  const auto dashes = std::find(words.begin(), words.end(), "--");
  const bool runs_program = std::any_of(
      program.subcommands.begin(), program.subcommands.end(), [&](const Command& child) {
        return child.takes_program && !words.empty() && lower(words.front()) == child.name;
      });
  if (runs_program && dashes != words.end()) {
    arguments.program.assign(dashes + 1, words.end());
    words.erase(dashes, words.end());
  }
  std::reverse(words.begin(), words.end());
  try {
    app.parse(words);
  } catch (const CLI::Success& request) {
    app.exit(request);
    return Exit::Ok;
  } catch (const CLI::ParseError& error) {
    throw InputError(strf("{}; see --help", error.what()));
  }
  return run(app, program, std::move(arguments));
}

}  // namespace jx
