// What `check` does with the driver's calls.

#include <pthread.h>

#include <cstdlib>

#include "core/model/gpu_faults.hpp"
#include "guest/inject/call_sites.hpp"
#include "guest/inject/check/handlers.hpp"
#include "guest/inject/check/kernels.hpp"
#include "guest/inject/check/loaded_code.hpp"
#include "guest/inject/check/markers.hpp"
#include "guest/inject/check/observer.hpp"
#include "guest/inject/recorder.hpp"
#include "guest/inject/sudden_exit.hpp"

namespace jx::inject {
namespace {

class InjectedServices : public ProcessServices {
 public:
  void publish(const std::vector<HazardSighting>& sightings,
               const std::vector<Count>& counts) override {
    for (const HazardSighting& sighting : sightings) recorder().add(Tag::Sighting, sighting);
    for (const Count& count : counts) recorder().add(Tag::Count, count);
    recorder().flush();
  }

  std::uint32_t site_of(const CallStack& stack) override { return site_of_stack(stack); }
  std::uint32_t name_number(const char* name) override { return recorder().name_number(name); }

  bool passes_through_driver(const CallStack& stack) override {
    return std::any_of(stack.addresses.begin(), stack.addresses.begin() + stack.depth,
                       [](Address address) { return driver().code.contains(address); });
  }

  bool is_helper_thread() override { return python().is_running() && python().stack_key() == 0; }
  bool callbacks_still_arrive() override { return way_in().callbacks_still_arrive(); }
};

void end_checking() {
  Session* session = Session::current();
  static std::atomic<bool> has_ended{false};
  if (session == nullptr || InGuestCode::is_active() || has_ended.exchange(true)) return;
  const InGuestCode in_guest_code;
  if (session->check_callbacks_still_arrive()) resolve_possible_hazards(*session);
  session->lock()->log().publish();
  finish_call_stream();
}

__attribute__((cold)) void start_checking() {
  const InGuestCode in_guest_code;
  start_call_stream();
  driver();
  Session::start(check_options().managed_is_exclusive, *new InjectedServices);
  std::atexit(end_checking);
  tell_of_sudden_exit(checker());
}

CallHandlers handlers_for(const DriverCall& form) {
  for (const auto of_part : {work_handlers, order_handlers, memory_handlers, graph_handlers}) {
    const CallHandlers handlers = of_part(form);
    if (handlers.enter != nullptr || handlers.leave != nullptr) return handlers;
  }
  return {};
}

/// To hold signals back takes two system calls, which most launches can be spared on the way in.
bool needs_preparing(const Session& session, const Interception& seen) {
  return seen.form.kind != CallKind::Launch || session.may_be_comparing() ||
         launch_needs_preparing(session, seen.arguments);
}

class Checker : public Subscriber {
 public:
  bool wants(const DriverCall& form) const override {
    return (form.kind != CallKind::Load && !form.is_for_proxy()) || form.role == Role::LoadsImage;
  }

  void on_enter(const Interception& seen) override {
    if (InGuestCode::is_active()) return;  // The call is our own.
    static pthread_once_t started = PTHREAD_ONCE_INIT;
    ::pthread_once(&started, start_checking);
    Session* session = Session::current();
    if (session == nullptr) return;
    set_inside_driver(true);
    const auto enter = handlers_for(seen.form).enter;
    if (disturbs_observation(seen.form) && enter_work_call(seen)) {
      const InGuestCode in_guest_code;
      finish_observations({*session, seen});
    }
    if (enter != nullptr && needs_preparing(*session, seen)) {
      const InGuestCode in_guest_code;
      CheckedCall checked{*session, seen};
      enter(checked);
    }
    seen.start_ns = now_ns();
  }

  void on_leave(const Interception& seen) override {
    Session* session = Session::current();
    if (InGuestCode::is_active() || session == nullptr) return;
    set_inside_driver(false);
    if (seen.result == CUDA_ERROR_NOT_READY && !disturbs_observation(seen.form)) return;
    const InGuestCode in_guest_code;
    CheckedCall checked{*session, seen};
    note_return(seen, checked.call);
    if (const auto leave = handlers_for(seen.form).leave) leave(checked);
    if (disturbs_observation(seen.form)) leave_work_call();
    if (seen.form.role == Role::LoadsImage) {
      if (checked.succeeded()) note_image(seen.arguments.as<const void*>(arg::Value));
      return;
    }
    if (gpu_fault_name(seen.result) != nullptr) {
      checked.located();
      checked.watcher()->report_gpu_fault(checked.call, false);
    }
    if (check_options().counts_frames && checked.call.may_block()) checked.located();
    if (checked.call.is_saved())
      queue_call(checked.call, seen.kernel != nullptr ? seen.kernel : seen.function);
  }

  void on_process_ending() override { end_checking(); }

  bool wants_resources() const override { return true; }

  void on_module_loaded(std::string_view cubin) override {
    const InGuestCode in_guest_code;
    if (needs_modules()) note_module(cubin);
  }

  void on_module_unloading() override {
    const InGuestCode in_guest_code;
    forget_functions();
  }

  void on_context_ending(Address handle) override {
    Session* session = Session::current();
    if (InGuestCode::is_active() || session == nullptr) return;
    const InGuestCode in_guest_code;
    const std::uint32_t context = context_number(handle);
    forget_markers(context);
    forget_snapshots(context);
    session->lock()->order({CallKind::SyncDevice, 0, context});
    forget_memory_of(*session, context);
    session->lock()->log().publish();
  }
};

}  // namespace

Subscriber& checker() {
  static auto* const instance = new Checker;
  return *instance;
}

}  // namespace jx::inject
