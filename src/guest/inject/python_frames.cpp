#include "guest/inject/python_frames.hpp"

#include <dlfcn.h>

#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "base/utf8.hpp"

namespace jx::inject {
namespace {

constexpr int kOldestMinor = 6;
constexpr int kNewestMinor = 14;
constexpr int kDeepestStack = 1000;

template <class T>
T field_at(const char* object, std::size_t offset) {
  T value;
  std::memcpy(&value, object + offset, sizeof value);  // NOLINT(bugprone-sizeof-expression)
  return value;
}

const char* pointer_at(const char* object, std::size_t offset) {
  return object != nullptr ? field_at<const char*>(object, offset) : nullptr;
}

/// Offsets in a frame and in a code object, as each version's headers give them.
struct FrameLayout {
  std::size_t previous;
  std::size_t code;
  std::size_t instruction;  ///< An index, or the low half of a pointer.
  std::size_t filename;     ///< The function's name follows the file's.
};

FrameLayout layout_of(int minor) {
  if (minor <= 7) return {24, 32, minor == 6 ? 120U : 104U, 96};
  if (minor <= 10) return {24, 32, minor == 10 ? 96U : 104U, 104};
  return minor == 11 ? FrameLayout{48, 32, 56, 112} : FrameLayout{8, 0, 56, 112};
}

/// From 3.12, a call from C leaves a frame with no code of the program's.
bool is_entry_frame(const char* frame, int minor) {
  constexpr char kFirstOwnerWithoutCode = 3;
  return minor >= 12 && field_at<char>(frame, minor >= 14 ? 74 : 70) >= kFirstOwnerWithoutCode;
}

void append_code_point(std::string& out, std::uint32_t value) {
  // Python keeps a file name's undecodable bytes as these surrogates.
  if (value >= 0xdc80 && value <= 0xdcff) {
    out += static_cast<char>(value);
  } else {
    append_utf8(out, value);
  }
}

}  // namespace

PythonFrames::PythonFrames(const char* version) {
  const auto find = [](const char* name) { return ::dlsym(RTLD_DEFAULT, name); };
  const auto get_version = reinterpret_cast<const char* (*)()>(find("Py_GetVersion"));
  if (get_version == nullptr) return;
  const std::string full = version != nullptr ? version : get_version();
  const int minor = full.compare(0, 2, "3.") == 0 ? std::atoi(full.c_str() + 2) : 0;
  is_initialised_ = reinterpret_cast<int (*)()>(find("Py_IsInitialized"));
  thread_state_ = reinterpret_cast<const char* (*)()>(find("PyGILState_GetThisThreadState"));
  line_function_ = find(minor >= 12   ? "PyUnstable_InterpreterFrame_GetLine"
                        : minor == 11 ? "PyCode_Addr2Line"
                                      : "PyFrame_GetLineNumber");
  // Free-threaded builds have larger object headers, as reference-tracing ones did before 3.13.
  const bool usual_objects = full.find("free-threading") == std::string::npos &&
                             (minor >= 13 || find("_Py_ForgetReference") == nullptr) &&
                             sizeof(void*) == 8;
  if (minor >= kOldestMinor && minor <= kNewestMinor && usual_objects &&
      is_initialised_ != nullptr && thread_state_ != nullptr && line_function_ != nullptr) {
    minor_ = minor;
  } else {
    unknown_version_ = full.substr(0, full.find(' '));
  }
}

template <class Visit>
void PythonFrames::for_each_frame(Visit visit) const {
  if (minor_ == 0 || is_initialised_ == nullptr || is_initialised_() == 0) return;
  const FrameLayout layout = layout_of(minor_);
  int depth = 0;
  for (const char* frame = top_frame(); frame != nullptr && depth < kDeepestStack;
       frame = pointer_at(frame, layout.previous), ++depth) {
    if (is_entry_frame(frame, minor_)) continue;
    // From 3.14 the two lowest bits of this reference are a tag.
    const std::uintptr_t tag = field_at<std::uintptr_t>(frame, layout.code) & 3U;
    visit(layout, frame, pointer_at(frame, layout.code) - tag);
  }
}

std::uint64_t PythonFrames::stack_key() const {
  std::uint64_t key = 0;
  std::array<std::uint32_t, 256> seen = {};
  for_each_frame([&](const FrameLayout& layout, const char* frame, const char* code) {
    // Freed code's address is used again, so its file's goes with it.
    const std::uint64_t place = hash_with(hash_with(field_at<std::uint64_t>(code, layout.filename),
                                                    reinterpret_cast<std::uintptr_t>(code) << 16U),
                                          field_at<std::uint32_t>(frame, layout.instruction));
    // A frame that comes again is left out, or recursion would make a new site of each path.
    const auto low = static_cast<std::uint32_t>(place);
    if (std::exchange(seen[place >> 56U], low) != low) key = hash_with(key, place);
  });
  return key;
}

std::vector<PythonFrame> PythonFrames::stack() const {
  std::vector<PythonFrame> frames;
  for_each_frame([&](const FrameLayout& layout, const char* frame, const char* code) {
    frames.push_back({text_at(code, layout.filename),
                      static_cast<std::uint32_t>(std::max(0, line_of(frame, code))),
                      text_at(code, layout.filename + sizeof(void*))});
  });
  return frames;
}

const char* PythonFrames::top_frame() const {
  const char* thread = thread_state_();
  if (minor_ <= 10) return pointer_at(thread, 24);
  if (minor_ >= 13) return pointer_at(thread, 72);
  return pointer_at(pointer_at(thread, 56), minor_ == 11 ? 8 : 0);
}

std::string PythonFrames::text_at(const char* code, std::size_t offset) const {
  const char* text = pointer_at(code, offset);
  if (text == nullptr) return {};
  const auto length = field_at<std::size_t>(text, 16);
  const unsigned state = field_at<unsigned char>(text, 32);
  const std::size_t width = state >> 2U & 7U;
  const bool compact = (state & 0x20U) != 0;
  const bool ascii = (state & 0x40U) != 0;
  if (!compact || width > 4) return {};
  if (ascii) return {text + (minor_ >= 12 ? 40 : 48), length};
  const char* characters = text + (minor_ >= 12 ? 56 : 72);
  std::string utf8;
  for (std::size_t i = 0; i < length; ++i) {
    std::uint32_t value = 0;
    std::memcpy(&value, characters + i * width, width);
    append_code_point(utf8, value);
  }
  return utf8;
}

int PythonFrames::line_of(const char* frame, const char* code) const {
  if (minor_ != 11) return reinterpret_cast<int (*)(const char*)>(line_function_)(frame);
  constexpr std::size_t kInstructions = 184;
  const auto offset = static_cast<int>(pointer_at(frame, 56) - (code + kInstructions));
  return reinterpret_cast<int (*)(const char*, int)>(line_function_)(code, offset);
}

}  // namespace jx::inject
