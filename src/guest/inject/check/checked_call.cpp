#include "guest/inject/check/checked_call.hpp"

#include "core/model/injection.hpp"
#include "guest/inject/call_sites.hpp"
#include "guest/inject/recorder.hpp"

namespace jx::inject {

const CheckOptions& check_options() {
  static const CheckOptions options{
      has_check_letter(injection::kExclusiveManaged), has_check_letter(injection::kSerialize),
      !has_check_letter(injection::kNoSizeQueries), has_check_letter(injection::kCountFrames)};
  return options;
}

const Call& CheckedCall::located() {
  if (call.name != 0) return call;
  call.site = current_site(seen);
  call.name = recorder().name_number(seen.function);
  return call;
}

}  // namespace jx::inject
