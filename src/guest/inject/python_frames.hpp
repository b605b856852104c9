#pragma once

#include <array>
#include <utility>

#include "base/hash.hpp"
#include "core/model/recording.hpp"
#include "guest/guard/address_range.hpp"

namespace jx::inject {

/// A hash of a stack's places, each of which is itself a hash. A place that comes again is left
/// out, or recursion would make a new site of each path.
class StackKey {
 public:
  void add(std::uint64_t place) {
    const auto low = static_cast<std::uint32_t>(place);
    if (std::exchange(seen_[place >> 56U], low) != low) value_ = hash_with(value_, place);
  }

  std::uint64_t value() const { return value_; }

 private:
  std::uint64_t value_ = 0;
  std::array<std::uint32_t, 256> seen_ = {};
};

/// Reads the calling thread's Python stack without the GIL, which a CUDA callback cannot safely
/// take. Only this thread changes those frames, and it is here.
class PythonFrames {
 public:
  /// Looks for an interpreter in this process. `version` stands in for its own, if not null.
  explicit PythonFrames(const char* version = nullptr);

  /// The version of an interpreter that is there and that we cannot read; otherwise empty.
  const std::string& unknown_version() const { return unknown_version_; }

  /// The minor version of an interpreter that we can read; otherwise 0.
  int minor() const { return minor_; }

  /// Whether that interpreter has started, and has not begun to end.
  bool is_running() const;

  /// A hash that tells this stack from others, and that is quick to get. It is 0 if this thread is
  /// not running Python.
  std::uint64_t stack_key() const;

  /// The innermost frame comes first.
  std::vector<PythonFrame> stack() const;

 private:
  template <class Visit>
  void for_each_frame(Visit visit) const;
  int line_of(Address frame, Address code) const;

  int minor_ = 0;
  std::string unknown_version_;
  int (*is_initialised_)() = nullptr;
  void* (*thread_state_)() = nullptr;
  void* line_function_ = nullptr;
};

}  // namespace jx::inject
