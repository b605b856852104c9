#include "cli/manual.hpp"

#include "base/format.hpp"
#include "base/text.hpp"
#include "commands/scenario/library.hpp"
#include "core/model/strategy_info.hpp"
#include "core/model/target.hpp"
#include "output/report/trace_report.hpp"

namespace jx {
namespace {

constexpr const char* kClosingSections = R"(.SH EXIT STATUS
.TP
0
Done, and nothing failed. Advice alone leaves it at 0.
.TP
1
A verdict against: a regression, a hazard, a wrong mask.
.TP
2
Bad usage or bad input.
.TP
3
Cannot run here: no GPU, no driver, no permission, or built without CUDA.
.TP
4
No verdict: not comparable, inconclusive, nothing recorded, or interrupted.
.TP
5
The traced program, or the run itself, failed.
.SH ENVIRONMENT
.TP
.B JETSON_XFER_ROOT
A folder from \fBdoctor \-\-capture\fR, which stands for this machine's files.
.TP
.B JETSON_XFER_CUPTI
The libcupti.so to use in a program that brings none.
.TP
.B JETSON_XFER_SOURCE
A folder that has a traced program's source, if that is no longer where it was built.
.TP
.B XDG_STATE_HOME
Where trace and check keep a run until its report is out. The default is ~/.local/state.
.TP
.B NO_COLOR
Turns colour off.
.SH SEE ALSO
The whole manual is in share/doc/jetson\-xfer, under the folder that this is installed in.
)";

std::string roff(const std::string& text) {
  std::string escaped = "\\&";  // so that a dot or a quote at the start is text
  for (const char letter : text) {
    escaped += letter == '\\'   ? "\\e"
               : letter == '-'  ? "\\-"
               : letter == '\'' ? "\\(aq"
               : letter == '\n' ? "\n\\&"
                                : std::string(1, letter);
  }
  return escaped + "\n";
}

bool is_positional(const Option& option) {
  return !starts_with(option.name, "-");
}

/// Calls `visit` with each command below `command`, and the words that lead to it.
template <class Visit>
void for_each_command(const Command& command, const std::string& words, const Visit& visit) {
  for (const Command& child : command.subcommands) {
    const std::string path = trim(words + " " + child.name);
    visit(child, path);
    for_each_command(child, path, visit);
  }
}

std::string synopsis(const Command& command, const std::string& path) {
  std::string text = path + " [OPTIONS]";
  for (const Option& option : command.options) {
    if (is_positional(option))
      text +=
          strf(option.required ? " {}{}" : " [{}{}]", option.name, option.takes_many ? "..." : "");
  }
  return text + (command.takes_program ? " -- PROGRAM [ARGUMENTS]" : "");
}

/// The arguments of compgen that offer an option's values.
std::string values_of(const Option& option) {
  std::vector<std::string> words;
  if (option.value.find('|') != std::string::npos) words = split(option.value, '|');
  if (option.name == "--strategy") words = strategy_names();
  if (option.name == "--for") words = EnumNames<Target>::names();
  if (option.name == "--inject") words = EnumNames<Injection>::names();
  if (option.name == "--wait") words = EnumNames<WaitPolicy>::names();
  if (option.name == "NAME") {
    for (const Script& script : built_in_scripts()) words.push_back(script.story.name);
  }
  const bool takes_path =
      is_positional(option) || starts_with(option.value, "FILE") || option.value == "REPORT";
  return strf("{}-W '{}'",
              takes_path              ? "-f "
              : option.value == "DIR" ? "-d "
                                      : "",
              join(words, " "));
}

std::string completion_case(const Command& command, const std::string& path) {
  std::vector<std::string> flags = {"--help"};
  std::vector<std::string> children;
  for (const Command& child : command.subcommands) children.push_back(child.name);
  if (path.empty()) flags.emplace_back("--version");
  if (command.takes_program) flags.emplace_back("--");
  std::string after_flags;
  std::string others = strf("-W '{}'", join(children, " "));
  for (const Option& option : command.options) {
    if (is_positional(option)) {
      others = values_of(option);
      continue;
    }
    flags.push_back(option.name);
    if (option.value.empty()) continue;
    after_flags += strf("        {}\\ *) offer=({}) ;;\n", option.name, values_of(option));
  }
  return strf(
      "    '{}')\n      case \"$previous $word\" in\n{}        *\\ -*) offer=(-W '{}') ;;\n"
      "        *) offer=({}) ;;\n      esac ;;\n",
      path, after_flags, join(flags, " "), others);
}

}  // namespace

std::string man_page(const Command& program, const std::string& version) {
  std::string page = strf(".TH JETSON-XFER 1 \"\" \"{} {}\"\n.ad l\n.nh\n", program.name, version);
  page += ".SH NAME\njetson-xfer \\- find why a GPU-to-CPU transfer is slow or corrupt\n";
  page += ".SH SYNOPSIS\n.nf\n";
  for_each_command(program, program.name, [&](const Command& command, const std::string& path) {
    if (command.run) page += roff(synopsis(command, path));
  });
  page += ".fi\n.SH DESCRIPTION\n" + roff(program.summary) + ".SH COMMANDS\n";
  for_each_command(program, "", [&](const Command& command, const std::string& path) {
    page += strf(".SS {}\n{}", path, roff(command.summary + "."));
    for (const Option& option : command.options) {
      page += ".TP\n.B " + roff(trim(option.name + " " + option.value)) + roff(option.help);
    }
    page += ".PP\nExamples:\n.nf\n" + roff(command.examples) + ".fi\n";
  });
  return page + kClosingSections;
}

std::string bash_completion(const Command& program) {
  std::vector<std::string> paths;
  std::string cases = completion_case(program, "");
  for_each_command(program, "", [&](const Command& command, const std::string& path) {
    paths.push_back("'" + path + "'");
    cases += completion_case(command, path);
  });
  return strf(R"script(# shellcheck shell=bash
# Written by jetson-xfer from its table of commands.
_jetson_xfer() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} previous=${{COMP_WORDS[COMP_CWORD - 1]}} path='' offer=() i
  # Bash makes three words of --flag=value.
  [[ $word != = ]] || word=''
  [[ $previous != = ]] || previous=${{COMP_WORDS[COMP_CWORD - 2]}}
  for ((i = 1; i < COMP_CWORD; i++)); do
    if [[ ${{COMP_WORDS[i]}} == -- ]]; then
      path=--
      if ((i + 1 == COMP_CWORD)); then offer=(-c -f); else offer=(-f); fi
      break
    fi
    case ${{path:+$path }}${{COMP_WORDS[i]}} in
      {}) path=${{path:+$path }}${{COMP_WORDS[i]}} ;;
    esac
  done
  case $path in
{}  esac
  mapfile -t COMPREPLY < <(compgen "${{offer[@]}}" -- "$word")
}}
complete -o filenames -F _jetson_xfer jetson-xfer
)script",
              join(paths, " | "), cases);
}

}  // namespace jx
