#pragma once

#include <string>

namespace jx {

/// Our folder in XDG_STATE_HOME, or else in ~/.local/state. It outlasts a restart. It is made if
/// need be, for its user alone. Throws an Error that says why there is none.
std::string state_folder();

/// Under sudo, what we make in a user's state folder has to stay that user's to read and remove.
void give_to_folders_owner(const std::string& path);

}  // namespace jx
