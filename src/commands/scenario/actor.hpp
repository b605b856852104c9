#pragma once

#include "base/os/host_thread.hpp"
#include "commands/scenario/content.hpp"
#include "commands/scenario/script_device.hpp"

namespace jx {

/// What an actor is told to do. A cue from 0 up is an op's index.
constexpr int kBeginCue = -1;
constexpr int kFinishCue = -2;

struct Reply {
  Span call;
  std::optional<std::string> error;
  std::optional<std::string> wrong_data;
  std::vector<OpSpan> spans;
  std::vector<std::string> notes;
};

void map_json(Json& json, OpSpan& span);
void map_json(Json& json, Reply& reply);

/// Performs one process's share of a plan, each step on its own thread. It opens the GPU at its
/// first cue, so it can be made before a fork.
class Actor {
 public:
  /// The first wrong read is saved to `picture_stem` + "-torn.png", unless that is empty.
  Actor(ProcessSetup setup, OpenScriptDevice open, std::string picture_stem);

  /// Failures go into the reply.
  Reply act(int cue);

 private:
  void begin();
  void perform(std::size_t index, Reply& reply);
  std::uint8_t* address_of(const Region& region) const;
  std::optional<std::string> verify(const Region& region);

  ProcessSetup setup_;
  OpenScriptDevice open_;
  std::string picture_stem_;
  std::unique_ptr<ScriptDevice> device_;
  std::map<std::size_t, HostThread> threads_;
  std::optional<Content> content_;
  std::vector<std::uint8_t> read_;
  std::vector<std::uint8_t> right_;
};

}  // namespace jx
