// Lets a Python test ask the stack reader where it is. ctypes releases the GIL round the call, as
// PyTorch does round a copy.

#include <string>

#include "guest/inject/python_frames.hpp"

extern "C" const char* where_am_i(const char* pretended_version) {
  thread_local std::string answer;
  const jx::inject::PythonFrames reader(pretended_version);
  const auto line = reader.users_line();
  answer = line ? line->file + ":" + std::to_string(line->line) + ":" + line->function
                : "unknown " + reader.unknown_version();
  return answer.c_str();
}
