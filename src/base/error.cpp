#include "base/error.hpp"

namespace jx {

Exit worst(Exit a, Exit b) {
  for (const Exit code :
       {Exit::BadInput, Exit::CannotRun, Exit::Against, Exit::RunFailed, Exit::NoVerdict}) {
    if (a == code || b == code) return code;
  }
  return Exit::Ok;
}

}  // namespace jx
