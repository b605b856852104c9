#pragma once

#include "commands/scenario/script_device.hpp"
#include "gpu/cuda/driver.hpp"
#include "gpu/frame_source.hpp"

namespace jx {

/// A process's contexts, by the script's numbers.
using Contexts = std::map<std::size_t, CUcontext>;

/// Makes a context current on this thread for as long as it lives.
class InContext {
 public:
  explicit InContext(CUcontext context) : before_(current_context()) { make_current(context); }
  InContext(const InContext&) = delete;
  InContext& operator=(const InContext&) = delete;
  ~InContext() { make_current(before_); }

 private:
  CUcontext before_;
};

/// The streams, events and buffers that a variant declares, for one repeat in one process.
class ScriptObjects {
 public:
  /// Blocks until every buffer is filled.
  ScriptObjects(const ProcessSetup& setup, const Contexts& contexts);

  cudaStream_t stream(std::size_t index) const;
  const Event& event(std::size_t index) const { return events_.at(index); }
  const PlaneView& view(std::size_t plane) const { return views_[plane]; }

  void allocate(std::size_t plane);
  void free(std::size_t plane) { memory_.erase(plane); }
  void acquire(std::size_t first_plane);
  FrameSource& source(std::size_t first_plane) const { return *sources_.at(first_plane); }

  const std::vector<std::string>& notes() const { return notes_; }

 private:
  void create_in(std::size_t context);
  void add_source(std::size_t first_plane);

  const ProcessSetup& setup_;
  const Contexts& contexts_;
  std::map<std::size_t, Stream> streams_;
  std::map<std::size_t, Event> events_;
  std::map<std::size_t, std::unique_ptr<PlaneMemory>> memory_;
  std::map<std::size_t, std::unique_ptr<FrameSource>> sources_;  // Sources go before memory_.
  std::vector<PlaneView> views_;
  std::vector<std::string> notes_;
};

}  // namespace jx
