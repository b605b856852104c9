// The way in that needs neither CUPTI nor root. The program loads its driver as it always does, and
// before any code has used it, the functions in our table are redirected to stand-ins.

#include "guest/inject/way_in.hpp"

#include <dlfcn.h>

#include <atomic>
#include <cstdlib>
#include <cstring>

#include "core/model/injection.hpp"
#include "guest/inject/call_stream.hpp"
#include "guest/inject/driver.hpp"
#include "guest/inject/loaded_library.hpp"
#include "guest/inject/proxy/event_timer.hpp"
#include "guest/inject/proxy/kernel_names.hpp"
#include "guest/inject/proxy/stand_ins.hpp"
#include "guest/inject/recorder.hpp"

namespace jx::inject {
namespace {

Subscriber* subscriber = nullptr;
std::atomic<EventTimer*> timer{nullptr};
std::atomic<bool> saw_call{false};
std::atomic<std::uint32_t> calls_made{0};
bool denies_concurrent_access = false;

/// A call made inside another is the driver's own, or that of a signal handler that ends the
/// program.
thread_local bool is_intercepting = false;

struct Intercepting {
  Intercepting() { is_intercepting = true; }
  ~Intercepting() { is_intercepting = false; }
  Intercepting(const Intercepting&) = delete;
  Intercepting& operator=(const Intercepting&) = delete;
};

class ProxyWayIn : public WayIn {
 public:
  JX_EACH_LAUNCH std::uint64_t clock_ns() override { return read_clock_ns(CLOCK_MONOTONIC); }

  bool start_timing_work() override {
    timer = new EventTimer;
    return true;
  }

  JX_EACH_LAUNCH std::optional<std::uint64_t> before_timed_call(const Interception& seen) override {
    return timer.load()->before(seen);
  }

  JX_EACH_LAUNCH void after_timed_call(const Interception& seen, Call& call) override {
    timer.load()->after(seen, call);
  }

  void flush_work(bool is_last) override {
    if (EventTimer* timing = timer) timing->read_events(is_last);
  }

  bool flushes_best_when_idle() const override { return false; }
  bool callbacks_still_arrive() override { return true; }
  bool sees_modules() const override { return false; }

  void* past_stand_in(void* function) const override {
    const Address original = original_of(address_of(function));
    return original != 0 ? pointer_to(original) : function;
  }
};

template <class Forward>
std::uint32_t tell_subscriber(const StandIn& function, const RawArguments& given, Forward forward) {
  const DriverCall& form = function.form;
  if (!subscriber->wants(form)) return forward();
  const Arguments arguments(form, given.words.data());
  std::uint64_t start_ns = 0;
  Interception seen{form,
                    function.name.c_str(),
                    form.kind == CallKind::Launch ? kernel_name(arguments[arg::Subject]) : nullptr,
                    arguments,
                    address_of(current_context()),
                    ++calls_made,
                    0,
                    start_ns};
  subscriber->on_enter(seen);
  seen.result = forward();
  subscriber->on_leave(seen);
  return seen.result;
}

/// Null unless it is active, since asking would start it.
CUcontext primary_context(CUdevice device) {
  unsigned flags = 0;
  int is_active = 0;
  CUcontext context = nullptr;
  driver().primary_state(device, &flags, &is_active);
  if (is_active != 0 && driver().retain_primary(&context, device) == CUDA_SUCCESS)
    driver().release_primary(device);
  return context;
}

/// The context that a call would end, or 0 if that is not alive.
Address context_at_stake(const StandIn& function, const Arguments& given) {
  auto* context = given.as<CUcontext>(arg::Subject);
  if (function.form.has(arg::Device))
    context = primary_context(static_cast<CUdevice>(given[arg::Device]));
  if (function.name == "cuGreenCtxDestroy") driver().context_of_green(&context, context);
  // That one needs its context to be current, which it no longer is once it has ended.
  if (function.name == "cuCtxDetach" && current_context() != context) return 0;
  return address_of(context);
}

/// A release or a detach ends the context only if it is the last, which shows afterwards.
JX_SELDOM std::uint32_t end_context(const StandIn& function, const RawArguments& given) {
  const Arguments arguments(function.form, given.words.data());
  const Address context = context_at_stake(function, arguments);
  if (context == 0) return function.forward(given);
  const bool is_release =
      function.name.find("Release") != std::string::npos || function.name == "cuCtxDetach";
  const auto tell_of_end = [&] {
    forget_kernel_names();
    subscriber->on_module_unloading();
    subscriber->on_context_ending(context);
  };
  return tell_subscriber(function, given, [&] {
    if (!is_release) tell_of_end();
    EventTimer* timing = timer;
    if (timing != nullptr) timing->pause(context);
    const std::uint32_t result = function.forward(given);
    const bool has_ended =
        is_release ? context_at_stake(function, arguments) == 0 : result == CUDA_SUCCESS;
    if (timing != nullptr) timing->resume(context, has_ended);
    if (is_release && has_ended) tell_of_end();
    return result;
  });
}

/// cuGetProcAddress gives out the addresses that the driver exports, so an address tells the
/// version and the form of its function.
void substitute_function(const char* name, void*& found) {
  if (const Address stand_in = stand_in_for(address_of(found))) {
    found = pointer_to(stand_in);
    return;
  }
  if (found == nullptr || original_of(address_of(found)) != 0) return;
  Dl_info exported{};
  if ((driver_call_named(name) || driver_call_named(name + std::string("_v2"))) &&
      (::dladdr(found, &exported) == 0 || exported.dli_saddr != found)) {
    note_bypass(std::string("The driver gave out a form of ") + name + " that it does not export.");
  }
}

JX_APART void follow_result(const DriverCall& form, const Arguments& given) {
  if (form.role == Role::FindsFunction && given[arg::Made] != 0)
    substitute_function(given.as<const char*>(arg::Value), *given.as<void**>(arg::Made));
  if (form.role == Role::GivesAttribute && denies_concurrent_access &&
      given[arg::Flags] == CU_DEVICE_ATTRIBUTE_CONCURRENT_MANAGED_ACCESS) {
    *given.as<int*>(arg::Made) = 0;
  }
  if (form.role == Role::NamesKernel || form.role == Role::UnloadsCode)
    follow_kernel_names(form, given);
  if (form.role == Role::UnloadsCode) subscriber->on_module_unloading();
}

JX_EACH_LAUNCH JX_APART std::uint32_t follow_call(const StandIn& function,
                                                  const RawArguments& given) {
  saw_call.store(true, std::memory_order_relaxed);
  const DriverCall& form = function.form;
  if (form.role == Role::EndsContext) return end_context(function, given);
  const std::uint32_t result =
      tell_subscriber(function, given, [&] { return function.forward(given); });
  if (result == CUDA_SUCCESS && form.role != Role::None)
    follow_result(form, {form, given.words.data()});
  return result;
}

/// A framework passes kernels structures that it has only partly filled in. A buffer's address
/// that we had left on the stack could turn up in one, and look like the kernel's.
JX_APART void wipe_stack(RawArguments& given) {
  std::array<char, 8192> below;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  ::explicit_bzero(below.data(), below.size());
  ::explicit_bzero(&given, sizeof given);
}

}  // namespace

JX_EACH_LAUNCH std::uint32_t intercept(const StandIn& function, RawArguments given) {
  if (is_intercepting) return function.forward(given);
  const Intercepting intercepting;
  const std::uint32_t result = follow_call(function, given);
  const CallKind kind = function.form.kind;
  if (kind == CallKind::Copy || kind == CallKind::Allocate) wipe_stack(given);
  return result;
}

void attach_proxy(Subscriber& given) {
  static unsigned long long loads = 0;
  if (const auto now = LoadedLibrary::loads_so_far(); std::exchange(loads, now) == now) return;
  if (std::exchange(subscriber, &given) == nullptr) {
    denies_concurrent_access = has_check_letter(injection::kDenyConcurrentAccess);
    set_way_in(*new ProxyWayIn);
  }
  std::vector<LoadedLibrary> drivers = LoadedLibrary::all_named("libcuda.so");
  const auto fresh = std::partition(drivers.begin(), drivers.end(),
                                    [](const LoadedLibrary& one) { return one.is_redirected(); });
  if (fresh == drivers.begin()) forget_stand_ins();
  for (auto library = fresh; library != drivers.end(); ++library) {
    bool has_room = true;
    const bool is_redirected = library->redirect([&](const char* name, Address function) {
      const auto form = driver_call_named(name, Layout::Words);
      if (!form) return Address{0};
      const Address stand_in = add_stand_in({function, name, *form});
      has_room = has_room && stand_in != 0;
      return stand_in;
    });
    if (!is_redirected) note_bypass("The system would not let us change the driver's symbols.");
    if (!has_room) note_bypass("A process has more copies of the driver than we can follow.");
  }
}

bool proxy_missed_driver() {
  const std::vector<LoadedLibrary> drivers = LoadedLibrary::all_named("libcuda.so");
  return std::any_of(drivers.begin(), drivers.end(),
                     [](const LoadedLibrary& one) { return !one.is_redirected(); });
}

bool proxy_saw_call() {
  return saw_call;
}

}  // namespace jx::inject
