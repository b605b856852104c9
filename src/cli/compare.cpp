#include "cli/commands.hpp"

namespace jx {

Command compare_command() {
  return {"compare", "Not written yet", "", {}, [](const Arguments&) { return Exit::NoVerdict; }};
}

}  // namespace jx
