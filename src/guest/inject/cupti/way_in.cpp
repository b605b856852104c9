#include "guest/inject/way_in.hpp"

#include "guest/inject/cupti/activity.hpp"
#include "guest/inject/cupti/functions.hpp"

namespace jx::inject {
namespace {

/// CUDA 13's driver has about 800 functions.
constexpr std::size_t kMostFunctions = 2048;

std::array<DriverCall, kMostFunctions> forms;
CUpti_SubscriberHandle subscription = nullptr;

class CuptiWayIn : public WayIn {
 public:
  std::uint64_t clock_ns() override {
    std::uint64_t ns = 0;
    cupti().timestamp(&ns);
    return ns;
  }

  bool start_timing_work() override { return is_timing_ = start_activity(); }

  void flush_work(bool is_last) override {
    if (is_timing_) cupti().flush(is_last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
  }

  bool callbacks_still_arrive() override {
    std::uint32_t enabled = 0;
    return cupti().callback_state(&enabled, subscription, CUPTI_CB_DOMAIN_RESOURCE,
                                  CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING) == CUPTI_SUCCESS &&
           enabled != 0;
  }

 private:
  bool is_timing_ = false;
};

void on_resource(Subscriber& subscriber, CUpti_CallbackId id, const CUpti_ResourceData& data) {
  if (id == CUPTI_CBID_RESOURCE_MODULE_LOADED) {
    const auto& module = *static_cast<const CUpti_ModuleResourceData*>(data.resourceDescriptor);
    if (module.pCubin != nullptr) subscriber.on_module_loaded({module.pCubin, module.cubinSize});
    return;
  }
  subscriber.on_module_unloading();  // A context takes its modules with it.
  if (id == CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING)
    subscriber.on_context_ending(address_of(data.context));
}

void CUPTIAPI on_callback(void* user, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                          const void* callback_data) {
  Subscriber& subscriber = *static_cast<Subscriber*>(user);
  if (domain == CUPTI_CB_DOMAIN_RESOURCE)
    return on_resource(subscriber, id, *static_cast<const CUpti_ResourceData*>(callback_data));
  if (id >= kMostFunctions) return;
  const auto& data = *static_cast<const CUpti_CallbackData*>(callback_data);
  const bool enters = data.callbackSite == CUPTI_API_ENTER;
  const DriverCall& form = forms[id];
  const Interception call{form,
                          data.functionName,
                          form.kind == CallKind::Launch ? data.symbolName : nullptr,
                          {form, data.functionParams},
                          address_of(data.context),
                          data.correlationId,
                          enters ? 0 : *static_cast<const std::uint32_t*>(data.functionReturnValue),
                          *data.correlationData};
  enters ? subscriber.on_enter(call) : subscriber.on_leave(call);
}

}  // namespace

void attach_cupti(Subscriber& subscriber) {
  set_way_in(*new CuptiWayIn);
  if (!load_cupti() || !succeeded(cupti().subscribe(&subscription, on_callback, &subscriber)))
    return;
  watch_for_other_profilers();
  for (const CUpti_CallbackId id :
       {CUPTI_CBID_RESOURCE_CONTEXT_DESTROY_STARTING, CUPTI_CBID_RESOURCE_MODULE_LOADED,
        CUPTI_CBID_RESOURCE_MODULE_UNLOAD_STARTING}) {
    if (subscriber.wants_resources())
      cupti().enable_callback(1, subscription, CUPTI_CB_DOMAIN_RESOURCE, id);
  }
  // The CUPTI in the process may number functions that our headers do not know, so names decide.
  for (CUpti_CallbackId id = 1; id < kMostFunctions; ++id) {
    const char* name = nullptr;
    cupti().callback_name(CUPTI_CB_DOMAIN_DRIVER_API, id, &name);
    const auto form = driver_call_named(name != nullptr ? name : "");
    if (!form || !subscriber.wants(*form)) continue;
    forms.at(id) = *form;
    cupti().enable_callback(1, subscription, CUPTI_CB_DOMAIN_DRIVER_API, id);
  }
}

}  // namespace jx::inject
