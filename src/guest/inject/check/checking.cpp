#include "guest/inject/check/checking.hpp"

#include <pthread.h>

#include <cstdlib>

#include "core/model/gpu_faults.hpp"
#include "guest/inject/call_sites.hpp"
#include "guest/inject/check/graphs.hpp"
#include "guest/inject/check/handlers.hpp"
#include "guest/inject/check/kernels.hpp"
#include "guest/inject/check/markers.hpp"
#include "guest/inject/recorder.hpp"

namespace jx::inject {
namespace {

struct CheckedFunction {
  CallHandlers handlers;
  std::optional<DriverCall> known;
};

std::array<CheckedFunction, kMostFunctions> checked_functions;
CUpti_SubscriberHandle our_subscriber = nullptr;

class InjectedSurroundings : public Surroundings {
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

  // A profiler of the program's own may shut CUPTI down when it is done.
  bool still_hears_calls() override {
    std::uint32_t enabled = 0;
    return cupti().callback_state(&enabled, our_subscriber, CUPTI_CB_DOMAIN_RESOURCE,
                                  CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) == CUPTI_SUCCESS &&
           enabled != 0;
  }
};

void end_checking() {
  Session* session = Session::current();
  if (session == nullptr || Intrusion::is_under_way()) return;
  const Intrusion intrusion;
  if (session->confirm_hearing()) settle_suspicions(*session);
  session->lock()->ledger().publish();
}

__attribute__((cold)) void start_checking() {
  const Intrusion intrusion;
  note_start();
  driver();
  Session::start(check_options().managed_is_exclusive, *new InjectedSurroundings);
  std::atexit(end_checking);
}

void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& data) {
  const bool is_nested = Intrusion::is_under_way();
  const Intrusion intrusion;
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor);
    if (needs_modules() && module.pCubin != nullptr) note_module({module.pCubin, module.cubinSize});
    return;
  }
  forget_functions();
  Session* session = Session::current();
  if (id != CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING || session == nullptr || is_nested) return;
  const Id context = address_of(data.context);
  forget_markers(context);
  session->lock()->order({Call::SyncDevice, 0, context});
  forget_memory_of(*session, context);
  session->lock()->ledger().publish();
}

void on_leave(const CheckedFunction& function, CheckedCall& call) {
  if (function.handlers.leave != nullptr) function.handlers.leave(call);
  if (gpu_fault_name(call.result()) == nullptr) return;
  const Origin origin = call.origin();
  const std::uint32_t name = call.name();
  call.watcher()->report_gpu_fault(origin, name, call.result(), false);
}

}  // namespace

void subscribe_for_check(CUpti_SubscriberHandle subscriber) {
  our_subscriber = subscriber;
  for (const CUpti_CallbackId id :
       {CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, CUPTI_CBID_RESOURCE_MODULE_LOADED,
        CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING}) {
    cupti().enable_callback(1, subscriber, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
}

bool note_checked_call(CUpti_CallbackId id, const char* name) {
  static const HandlerTable table = [] {
    HandlerTable all;
    for (const auto add :
         {add_memory_handlers, add_order_handlers, add_work_handlers, add_graph_handlers}) {
      add(all);
    }
    return all;
  }();
  std::string key = name;
  strip_stream_suffix(key);
  const auto found = table.find(key);
  if (found == table.end()) return false;
  checked_functions.at(id) = {found->second, driver_call_named(name)};
  return true;
}

void CUPTIAPI on_checked_call(void* /*user*/, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                              const void* callback_data) {
  if (domain == CUPTI_CB_DOMAIN_RESOURCE) {
    return on_resource(id, *static_cast<const CUpti_ResourceData*>(callback_data));
  }
  if (Intrusion::is_under_way()) return;  // a call of our own
  static pthread_once_t started = PTHREAD_ONCE_INIT;
  ::pthread_once(&started, start_checking);
  Session* session = Session::current();
  if (session == nullptr || id >= kMostFunctions) return;
  const CheckedFunction& function = checked_functions[id];
  const auto& data = *static_cast<const CUpti_CallbackData*>(callback_data);
  const bool enters = data.callbackSite == CUPTI_API_ENTER;
  set_inside_driver(enters);
  if (enters) *data.correlationData = 0;
  if (enters ? function.handlers.enter == nullptr
             : *static_cast<const CUresult*>(data.functionReturnValue) == CUDA_ERROR_NOT_READY) {
    return;
  }
  const Intrusion intrusion;
  CheckedCall call(*session, id, data, function.known);
  enters ? function.handlers.enter(call) : on_leave(function, call);
}

}  // namespace jx::inject
