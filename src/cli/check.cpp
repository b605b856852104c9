#include "cli/commands.hpp"

namespace jx {

Command check_command() {
  return {"check", "Not written yet", "", {}, [](const Arguments&) { return Exit::NoVerdict; }};
}

}  // namespace jx
