#pragma once

#include <string>
#include <vector>

#include "core/platform/board.hpp"

namespace jx {

// Whether CUPTI can be had, and what to do if not. Each refusal is an Error with its remedy.

/// Who is asking.
struct CuptiUser {
  Board board;
  bool is_root = false;
  /// This program's arguments, for the command that a remedy gives. With none it gives no command.
  std::vector<std::string> own_words = {};
  std::string root = {};  ///< It stands for "/".
};

/// Whether we have been started under nsys or the like.
bool has_other_profiler();

/// Refuses what is known without trying: a build with no CUPTI, another profiler, and a Jetson's
/// need for root, without which CUPTI may crash the program.
void require_cupti(const CuptiUser& user);

/// For a program that brings no CUPTI of its own. If none is found, a name for the loader to try.
std::string find_cupti();

/// Loads CUPTI and has it start tracing, so it is for a worker. Returns whether all went well.
bool try_cupti();

/// `why` is the loader's message.
[[noreturn]] void throw_no_cupti(const std::string& why);

/// `answer` is a CUptiResult and its name.
[[noreturn]] void throw_cupti_refusal(const std::string& answer, const CuptiUser& user);

}  // namespace jx
