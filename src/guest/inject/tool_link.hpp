#pragma once

#include <cstdint>
#include <string>

#include "core/model/process_table.hpp"

namespace jx::inject {

std::string in_tools_folder(const std::string& name);

/// This runs as the library is loaded, while the process can still reach the tool's folder.
void map_process_table();

/// This process's entry in the tool's ProcessTable. Any thread may use it, under the recorder's
/// lock. With no table, as when the tool has long finished, it does nothing.
class ToolLink {
 public:
  /// Says that this process uses CUDA, and where its records are. Returns false if there is no
  /// room.
  bool enter(const std::string& file);

  void set_write_error(int error);

  /// If the tool was killed, this stops the process as the tool would have: with SIGINT, and with
  /// SIGKILL at a call five seconds later.
  bool is_tool_watching();

 private:
  void stop_process();

  injection::ProcessTable::Entry* entry_ = nullptr;
  std::uint64_t kill_at_ns_ = 0;
};

}  // namespace jx::inject
