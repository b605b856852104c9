#include "guest/inject/check/checked_call.hpp"

#include <cstdlib>
#include <cstring>

#include "core/model/injection.hpp"
#include "guest/inject/call_sites.hpp"
#include "guest/inject/check/driver.hpp"
#include "guest/inject/recorder.hpp"

namespace jx::inject {
namespace {

std::atomic<bool> has_captured{false};

/// Above any address, so that it can be added to a context's.
Id thread_mark() {
  static std::atomic<Id> threads{0};
  thread_local Id mark = 0;
  if (mark == 0) mark = ++threads << 48U;
  return mark;
}

}  // namespace

const CheckOptions& check_options() {
  static const CheckOptions options = [] {
    const char* letters = std::getenv(injection::kCheckVariable);
    const auto has = [&](char letter) {
      return letters != nullptr && std::strchr(letters, letter) != nullptr;
    };
    return CheckOptions{has(injection::kExclusiveManaged), has(injection::kSerialize),
                        !has(injection::kNoSizeQueries)};
  }();
  return options;
}

CheckedCall::CheckedCall(Session& session, CUpti_CallbackId id, const CUpti_CallbackData& data,
                         const std::optional<DriverCall>& known)
    : session_(session), id_(id), data_(data) {
  if (data.callbackSite == CUPTI_API_EXIT) {
    basics_.result =
        static_cast<std::uint32_t>(*static_cast<const CUresult*>(data.functionReturnValue));
  }
  if (!known) return;
  basics_.kind = known->kind;
  basics_.flags = known->flags;
  known->read_into(basics_, data.functionParams);
}

void CheckedCall::set_stream(CUstream stream) {
  std::string function = data_.functionName;
  basics_.stream = address_of(stream);
  if (stream == nullptr)
    basics_.stream = strip_stream_suffix(function) ? kThreadStream : kLegacyStream;
}

void note_capture() {
  has_captured = true;
}

bool CheckedCall::is_captured() const {
  CUstreamCaptureStatus status = CU_STREAM_CAPTURE_STATUS_NONE;
  if (has_captured && basics_.stream != kLegacyStream) driver().is_capturing(stream(), &status);
  return status != CU_STREAM_CAPTURE_STATUS_NONE;
}

// A stream is known by its handle. A new one with an old handle follows on from the old, which can
// only hide a race, and keeps memory flat in a program that makes one for each frame.
Origin CheckedCall::place() const {
  Origin origin{0, context(), basics_.stream};
  if (basics_.stream <= kThreadStream) origin.stream += context();
  if (basics_.stream == kThreadStream) origin.stream += thread_mark();
  watcher()->know_stream(
      origin, basics_.stream == kLegacyStream ? StreamKind::Legacy : StreamKind::Blocking);
  return origin;
}

Origin CheckedCall::origin() const {
  Origin origin = place();
  origin.site = current_site(id_);
  return origin;
}

std::uint32_t CheckedCall::name() const {
  return recorder().name_number(data_.functionName);
}

Record CheckedCall::record(Call kind, bool with_site) const {
  const Origin from = with_site ? origin() : place();
  return {kind, with_site ? tag_of(from.site, name()) : 0, from.context, from.stream,
          basics_.event};
}

}  // namespace jx::inject
