#pragma once

#include "base/os/host_thread.hpp"
#include "commands/scenario/expected_content.hpp"
#include "commands/scenario/script_device.hpp"

namespace jx {

/// A StepExecutor's command is an op's index, from 0 up, or one of these two.
constexpr int kBeginCommand = -1;
constexpr int kFinishCommand = -2;

struct StepReply {
  Span call;
  std::optional<std::string> error;
  std::optional<std::string> wrong_data;
  std::vector<OpSpan> spans;
  std::vector<std::string> notes;
};

void map_json(Json& json, OpSpan& span);
void map_json(Json& json, StepReply& reply);

/// Performs one process's share of a plan, each step on its own thread. The executor opens the GPU
/// at its first command, so it can be made before a fork.
class StepExecutor {
 public:
  /// The first wrong read is saved to `picture_stem` + "-torn.png", unless that is empty.
  StepExecutor(ProcessSetup setup, OpenScriptDevice open, std::string picture_stem);

  /// Failures go into the reply.
  StepReply execute(int command);

 private:
  void begin();
  void perform(std::size_t index, StepReply& reply);
  std::uint8_t* address_of(const Region& region) const;
  std::optional<std::string> verify(const Region& region);

  ProcessSetup setup_;
  OpenScriptDevice open_;
  std::string picture_stem_;
  std::unique_ptr<ScriptDevice> device_;
  std::map<std::size_t, HostThread> threads_;
  std::optional<ExpectedContent> content_;
  std::vector<std::uint8_t> read_;
  std::vector<std::uint8_t> right_;
};

}  // namespace jx
