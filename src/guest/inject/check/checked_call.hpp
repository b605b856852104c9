#pragma once

#include <cupti.h>

#include <map>

#include "guest/inject/driver_calls.hpp"
#include "guest/watch/session.hpp"

namespace jx::inject {

struct CheckOptions {
  bool managed_is_exclusive;
  bool serialize;
  bool asks_for_sizes;
};

const CheckOptions& check_options();

/// A call of the driver's, on its way in or out. Used only under an Intrusion.
class CheckedCall {
 public:
  /// `known` is how `trace` reads the same function, if it does.
  CheckedCall(Session& session, CUpti_CallbackId id, const CUpti_CallbackData& data,
              const std::optional<DriverCall>& known);

  template <class Parameters>
  const Parameters& as() const {
    return *static_cast<const Parameters*>(data_.functionParams);
  }

  const CUpti_CallbackData& data() const { return data_; }
  Session& session() const { return session_; }
  Session::Locked watcher() const { return session_.lock(); }

  /// On the way in, 0.
  std::uint32_t result() const { return basics_.result; }
  bool succeeded() const { return result() == CUDA_SUCCESS; }
  const ApiCall& basics() const { return basics_; }
  Id context() const { return address_of(data_.context); }

  /// As the driver takes it from any thread's code: never null.
  CUstream stream() const { return static_cast<CUstream>(pointer_to(basics_.stream)); }
  void set_stream(CUstream stream);

  /// Whether the stream is only being captured, so that nothing runs.
  bool is_captured() const;

  // These take the watcher's lock, or want none held.

  /// With no site, which takes time to find.
  Origin place() const;
  Origin origin() const;
  std::uint32_t name() const;

  /// A record of this kind with the call's context, stream and event.
  Record record(Call kind, bool with_site = false) const;

  /// Kept from the way in to the way out.
  std::uint64_t& memo() const { return *data_.correlationData; }

 private:
  Session& session_;
  CUpti_CallbackId id_;
  const CUpti_CallbackData& data_;
  ApiCall basics_;
};

/// Until this is called, no stream need be asked whether it is being captured.
void note_capture();

struct CallHandlers {
  void (*enter)(CheckedCall& call) = nullptr;
  void (*leave)(CheckedCall& call) = nullptr;  ///< Whether or not it succeeded.
};

/// By the function's name, with its version and without its default stream.
using HandlerTable = std::map<std::string, CallHandlers>;

}  // namespace jx::inject
