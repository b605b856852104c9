#include "guest/inject/sampling/callers.hpp"

#include <array>

#include "core/model/thread_sample.hpp"
#include "guest/inject/launch_path.hpp"
#include "guest/inject/own_threads.hpp"
#include "guest/inject/sampling/thread_status.hpp"

namespace jx::inject {
namespace {

std::array<Caller, 256> callers;
Caller spare_caller;
std::atomic<bool> are_callers_new{false};

}  // namespace

JX_SELDOM Caller& add_caller(std::uint32_t number) {
  const pid_t id = current_thread_id();
  for (Caller& caller : callers) {
    if (pid_t none = 0; !caller.id.compare_exchange_strong(none, id)) continue;
    caller.number = number;
    are_callers_new = true;
    return caller;
  }
  return spare_caller;
}

bool has_new_callers() {
  return are_callers_new;
}

std::vector<const Caller*> living_callers() {
  are_callers_new = false;
  std::vector<const Caller*> living;
  for (Caller& caller : callers) {
    if (caller.number == 0) continue;
    if (has_ended(caller.id)) {
      caller.block_until(0);
      caller.number = 0;
      caller.id = 0;
    } else {
      living.push_back(&caller);
    }
  }
  return living;
}

std::uint32_t number_without_calls(pid_t id) {
  return kFirstThreadWithoutCalls + static_cast<std::uint32_t>(id);
}

}  // namespace jx::inject
