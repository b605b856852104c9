#pragma once

#include <optional>
#include <unordered_map>

#include "guest/inject/python_frames.hpp"
#include "guest/inject/python_objects.hpp"
#include "guest/inject/sampling/live_memory.hpp"

namespace jx::inject {

/// Reads the Python stacks of other threads while they run, without the GIL. What it reads may be
/// torn or freed, so each object's type is checked, and a stack that does not hold up is given up.
/// It is made on a thread of the program's, and then only the sampler's thread uses it.
class PythonThreads {
 public:
  enum class Found { NoFrames, Torn, Stack };

  PythonThreads(const PythonFrames& interpreter, LiveMemory& memory);

  /// Reads the stack of the thread with this id, for `key` and `frames`.
  Found read(pid_t id);
  std::uint64_t key() const;
  std::vector<PythonFrame> frames() const;

  /// Has what is remembered of threads and of code checked again at its next use.
  void distrust();

  /// An address inside the interpreter's own data, or 0.
  Address static_address() const { return code_type_; }

 private:
  struct Code {
    std::uint64_t identity = 0;  ///< A hash of what tells it from other code at its address.
    std::uint64_t era = 0;
    std::uint64_t name_hash = 0;
    std::string file;
    std::string function;
    int first_line = 0;
    bool yields = false;
    std::string line_table;
  };

  struct Place {
    const Code* code;
    std::uint32_t line;
  };

  Address newest_state();
  pid_t id_of(Address state);
  Address state_of(pid_t id);
  const Code* code_at(Address address);
  long offset_in(Address frame, Address code);
  bool read_stack(Address state);

  const PythonFrames& interpreter_;
  int minor_;
  LiveMemory& memory_;
  PythonObjects<LiveMemory> objects_;
  Address code_type_;
  Address bytes_type_;
  void* (*main_interpreter_)();
  void* (*first_thread_)(void*);
  std::optional<std::size_t> id_in_pthread_;
  std::size_t code_header_bytes_ = 0;

  std::uint64_t era_ = 1;
  Address listed_from_ = 0;
  std::unordered_map<pid_t, Address> states_;
  std::unordered_map<Address, Code> codes_;
  std::vector<Place> stack_;
};

}  // namespace jx::inject
