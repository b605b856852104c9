#pragma once

#include "core/model/recording.hpp"

namespace jx::inject {

/// Adds a word to a hash. It runs for each frame of each launch, so it is a single multiplication.
inline std::uint64_t hash_with(std::uint64_t hash, std::uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15ULL;
  return hash ^ hash >> 32U;
}

/// Reads the calling thread's Python stack without the GIL, which a CUDA callback cannot safely
/// take. Only this thread changes those frames, and it is here. The interpreter's structures are
/// read by their offsets, for CPython 3.6 to 3.14 on 64-bit machines.
class PythonFrames {
 public:
  /// Looks for an interpreter in this process. `version` stands in for its own, if not null.
  explicit PythonFrames(const char* version = nullptr);

  /// The version of an interpreter that is there and that we cannot read; otherwise empty.
  const std::string& unknown_version() const { return unknown_version_; }

  /// A hash that tells this stack from others, and that is quick to get. It is 0 if this thread is
  /// not running Python.
  std::uint64_t stack_key() const;

  /// The innermost frame comes first.
  std::vector<PythonFrame> stack() const;

 private:
  template <class Visit>
  void for_each_frame(Visit visit) const;
  const char* top_frame() const;
  std::string text_at(const char* code, std::size_t offset) const;
  int line_of(const char* frame, const char* code) const;

  int minor_ = 0;  ///< 0 if there is nothing to read.
  std::string unknown_version_;
  int (*is_initialised_)() = nullptr;
  const char* (*thread_state_)() = nullptr;
  void* line_function_ = nullptr;
};

}  // namespace jx::inject
