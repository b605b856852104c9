#pragma once

#include "commands/scenario/script.hpp"

namespace jx {

/// The scripts of scripts/scenarios, which the build puts into the program.
std::vector<Script> built_in_scripts();

/// A built-in script by name, or else the user's file. Throws InputError.
Script load_script(const std::string& name_or_path);

}  // namespace jx
