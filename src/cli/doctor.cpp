#include "cli/commands.hpp"

namespace jx {

Command doctor_command() {
  return {"doctor", "Not written yet", "", {}, [](const Arguments&) { return Exit::NoVerdict; }};
}

}  // namespace jx
