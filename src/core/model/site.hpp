#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace jx {

/// A return address, before it is looked up.
struct NativeFrame {
  std::string module;
  std::uint64_t address = 0;  ///< As the module's file has it.
  std::string symbol;         ///< If the module exports one that covers the address.

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.module, r.address, r.symbol);
  }
};

struct PythonFrame {
  std::string file;
  std::uint32_t line = 0;
  std::string function;

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.file, r.line, r.function);
  }
};

/// One of the user's lines on a stack.
struct UsersLine {
  std::string file = {};
  std::uint32_t line = 0;
  std::string function = {};
  std::string module = {};
  std::string text = {};
  /// The first lines of the two innermost loops round it in its function, or 0.
  std::uint32_t inner_loop = 0;
  std::uint32_t outer_loop = 0;
  bool is_conditional = false;  ///< It is under an `if`, inside the innermost loop.

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.file, r.line, r.function, r.module, r.text, r.inner_loop, r.outer_loop,
          r.is_conditional);
  }
};

/// Where a call came from. Sites are numbered like names. The guest gives only the stacks and the
/// kernel; the tool puts the user's line in their place, since full paths name the user.
struct Site {
  bool python = false;
  std::string file = {};
  std::uint32_t line = 0;
  std::string function = {};
  std::string module = {};   ///< The user's program or plugin, for native code.
  std::string library = {};  ///< The library that called CUDA.
  std::string text = {};
  std::vector<NativeFrame> frames = {};  ///< Both stacks have the innermost frame first.
  std::vector<PythonFrame> python_frames = {};
  std::string kernel = {};     ///< The symbol of the kernel that is launched here, if any.
  std::string generated = {};  ///< The line that a compiler such as torch.compile made and ran.
  std::string range = {};      ///< The name of an NVTX range, which has nothing else.
  /// The user's lines on the stack, from the outermost to the site's own. There are none where no
  /// frame is the user's.
  std::vector<UsersLine> path = {};

  template <class Self, class Visit>
  static void fields(Self& r, Visit visit) {
    visit(r.python, r.file, r.line, r.function, r.module, r.library, r.text, r.frames,
          r.python_frames, r.kernel, r.generated, r.range, r.path);
  }
};

}  // namespace jx
