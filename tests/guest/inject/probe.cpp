// Lets a Python test ask the stack reader where it is. ctypes releases the GIL round the call, as
// PyTorch does round a copy.

#include <string>

#include "guest/inject/python_frames.hpp"

extern "C" const char* where_am_i(const char* pretended_version) {
  thread_local std::string answer;
  const jx::inject::PythonFrames reader(pretended_version);
  answer = reader.stack_key() == 0 ? "unknown " + reader.unknown_version() : "";
  for (const jx::PythonFrame& frame : reader.stack())
    answer += frame.file + ":" + std::to_string(frame.line) + ":" + frame.function + "|";
  return answer.c_str();
}

extern "C" std::size_t stack_key() {
  return jx::inject::PythonFrames().stack_key();
}
