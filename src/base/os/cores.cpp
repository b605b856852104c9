#include "base/os/cores.hpp"

#include <sched.h>

#include <algorithm>

#include "base/error.hpp"
#include "base/format.hpp"
#include "base/os/descriptor.hpp"

namespace jx {

int current_core() {
  return std::max(0, ::sched_getcpu());
}

bool may_use_core(int core) {
  cpu_set_t allowed;
  return ::sched_getaffinity(0, sizeof allowed, &allowed) == 0 &&
         CPU_ISSET(static_cast<std::size_t>(core), &allowed);
}

void hold_thread_on(int core) {
  cpu_set_t only;
  CPU_ZERO(&only);
  CPU_SET(static_cast<std::size_t>(core), &only);
  if (::sched_setaffinity(0, sizeof only, &only) == 0) return;
  throw Error(Exit::RunFailed, strf("cannot stay on CPU core {}: {}", core, last_error()));
}

}  // namespace jx
