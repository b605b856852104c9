#pragma once

#include <string>

#include "base/utf8.hpp"
#include "guest/guard/address_range.hpp"

namespace jx::inject {

/// Offsets in a frame and in a code object, as each version's headers give them.
struct FrameLayout {
  std::size_t previous;
  std::size_t code;
  std::size_t instruction;  ///< An index, or from 3.11 a pointer.
  std::size_t filename;     ///< The function's name follows the file's.

  static FrameLayout of(int minor) {
    if (minor <= 7) return {24, 32, minor == 6 ? 120U : 104U, 96};
    if (minor <= 10) return {24, 32, minor == 10 ? 96U : 104U, 104};
    return minor == 11 ? FrameLayout{48, 32, 56, 112} : FrameLayout{8, 0, 56, 112};
  }
};

/// Reads the structures of CPython 3.6 to 3.14 by their offsets, on 64-bit machines. `Memory` has
/// `at<T>(address)` and `bytes_at(address, count)`, which give zeros and nothing where they fail.
template <class Memory>
class PythonObjects {
 public:
  PythonObjects(int minor, Memory& memory)
      : minor_(minor), layout_(FrameLayout::of(minor)), memory_(memory) {}

  const FrameLayout& layout() const { return layout_; }

  Address pointer_at(Address object, std::size_t offset) const {
    return object != 0 ? memory_.template at<Address>(object + offset) : 0;
  }

  /// Calls `visit` with each frame and its code, innermost first, for as long as it returns true.
  /// Returns whether that reached the outermost.
  template <class Visit>
  bool for_each_frame(Address thread_state, Visit visit) const {
    constexpr int kDeepestStack = 1000;
    Address frame = top_frame(thread_state);
    for (int depth = 0; frame != 0 && depth < kDeepestStack; ++depth) {
      // From 3.14 the two lowest bits of the reference to the code are a tag.
      if (!is_entry_frame(frame) && !visit(frame, pointer_at(frame, layout_.code) & ~Address{3}))
        return false;
      frame = pointer_at(frame, layout_.previous);
    }
    return frame == 0;
  }

  std::string file_of(Address code) const { return text_of(pointer_at(code, layout_.filename)); }

  std::string function_of(Address code) const {
    return text_of(pointer_at(code, layout_.filename + sizeof(Address)));
  }

 private:
  Address top_frame(Address thread_state) const {
    if (minor_ <= 10) return pointer_at(thread_state, 24);
    if (minor_ >= 13) return pointer_at(thread_state, 72);
    return pointer_at(pointer_at(thread_state, 56), minor_ == 11 ? 8 : 0);
  }

  /// From 3.12, a call from C leaves a frame with no code of the program's.
  bool is_entry_frame(Address frame) const {
    constexpr char kFirstOwnerWithoutCode = 3;
    return minor_ >= 12 &&
           memory_.template at<char>(frame + (minor_ >= 14 ? 74 : 70)) >= kFirstOwnerWithoutCode;
  }

  std::string text_of(Address text) const {
    constexpr std::size_t kLongestText = 4096;
    if (text == 0) return {};
    const auto length = std::min(memory_.template at<std::size_t>(text + 16), kLongestText);
    const unsigned state = memory_.template at<unsigned char>(text + 32);
    const std::size_t width = state >> 2U & 7U;
    const bool compact = (state & 0x20U) != 0;
    const bool ascii = (state & 0x40U) != 0;
    if (!compact || width == 0 || width > 4) return {};
    if (ascii) return memory_.bytes_at(text + (minor_ >= 12 ? 40 : 48), length);
    return utf8_of(memory_.bytes_at(text + (minor_ >= 12 ? 56 : 72), length * width), width);
  }

  static std::string utf8_of(const std::string& characters, std::size_t width) {
    std::string utf8;
    for (std::size_t i = 0; i < characters.size(); i += width) {
      std::uint32_t value = 0;
      characters.copy(reinterpret_cast<char*>(&value), width, i);
      // Python keeps a file name's undecodable bytes as these surrogates.
      const bool is_byte = value >= 0xdc80 && value <= 0xdcff;
      is_byte ? utf8.push_back(static_cast<char>(value)) : append_utf8(utf8, value);
    }
    return utf8;
  }

  int minor_;
  FrameLayout layout_;
  Memory& memory_;
};

}  // namespace jx::inject
