#pragma once

#include <functional>
#include <memory>

#include "commands/scenario/plan.hpp"
#include "core/model/span.hpp"

namespace jx {

/// A span that events measured, on the host's clock: a kernel's run, a timer's two events, or the
/// moment at which a timed copy had nothing left to wait for.
struct OpSpan {
  std::size_t op = 0;
  Span span;
};

/// The CUDA calls of a plan in one process. src/gpu implements it. Failures are thrown as Error.
class ScriptDevice {
 public:
  virtual ~ScriptDevice() = default;

  /// Makes the context current on the calling thread.
  virtual void enter(std::size_t context) = 0;

  /// Creates this process's streams, events and buffers, and fills the buffers. Blocks.
  virtual void begin() = 0;

  /// Any step but the CPU's own: read, write, sleep and CPU timers. Blocks if its call does.
  virtual void perform(std::size_t op, std::uint8_t stamp) = 0;

  virtual std::uint8_t* host_address(std::size_t plane) = 0;

  /// Waits for all work and undoes begin(). Throws if the GPU has faulted.
  virtual std::vector<OpSpan> finish() = 0;

  /// What the person should know about how the steps were performed.
  virtual std::vector<std::string> notes() const = 0;
};

/// What a ScriptDevice is made for.
struct ProcessSetup {
  const Plan& plan;
  std::size_t process;
  int device;
  /// Each pageable plane's memory, which every process shares. Other planes have null.
  std::vector<std::uint8_t*> pageable;
};

using OpenScriptDevice = std::function<std::unique_ptr<ScriptDevice>(const ProcessSetup&)>;

}  // namespace jx
