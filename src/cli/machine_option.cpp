#include "cli/machine_option.hpp"

#include <algorithm>
#include <cstdlib>

#include "core/platform/system_files.hpp"

namespace jx {

Command with_root_option(Command command) {
  for (Command& child : command.subcommands) child = with_root_option(std::move(child));
  if (!command.run) return command;
  if (std::none_of(command.options.begin(), command.options.end(),
                   [](const Option& option) { return option.name == "--root"; })) {
    command.options.push_back(
        {"--root", "DIR", "Take this board's description from what 'doctor --capture' saved"});
  }
  command.run = [run = std::move(command.run)](const Arguments& arguments) {
    if (const auto folder = arguments.text("--root")) {
      naming("--root", [&] { require_root(*folder); });
      ::setenv(kRootVariable, folder->c_str(), 1);
    }
    return run(arguments);
  };
  return command;
}

}  // namespace jx
