#include "guest/inject/python_frames.hpp"

#include <dlfcn.h>

#include <cstdint>
#include <cstdlib>
#include <cstring>

#include "guest/inject/python_objects.hpp"

namespace jx::inject {
namespace {

constexpr int kOldestMinor = 6;
constexpr int kNewestMinor = 14;

/// The calling thread's frames stand still, so they are read in place.
struct OwnMemory {
  template <class T>
  static T at(Address address) {
    T value;
    std::memcpy(&value, pointer_to(address), sizeof value);
    return value;
  }

  static std::string bytes_at(Address address, std::size_t count) {
    return {static_cast<const char*>(pointer_to(address)), count};
  }
};

}  // namespace

PythonFrames::PythonFrames(const char* version) {
  const auto find = [](const char* name) { return ::dlsym(RTLD_DEFAULT, name); };
  const auto get_version = reinterpret_cast<const char* (*)()>(find("Py_GetVersion"));
  if (get_version == nullptr) return;
  const std::string full = version != nullptr ? version : get_version();
  const int minor = full.compare(0, 2, "3.") == 0 ? std::atoi(full.c_str() + 2) : 0;
  is_initialised_ = reinterpret_cast<int (*)()>(find("Py_IsInitialized"));
  thread_state_ = reinterpret_cast<void* (*)()>(find("PyGILState_GetThisThreadState"));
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

bool PythonFrames::is_running() const {
  return minor_ != 0 && is_initialised_ != nullptr && is_initialised_() != 0;
}

template <class Visit>
void PythonFrames::for_each_frame(Visit visit) const {
  if (!is_running()) return;
  const OwnMemory memory;
  const PythonObjects<const OwnMemory> objects(minor_, memory);
  objects.for_each_frame(address_of(thread_state_()), [&](Address frame, Address code) {
    visit(objects, frame, code);
    return true;
  });
}

std::uint64_t PythonFrames::stack_key() const {
  StackKey key;
  for_each_frame([&](const auto& objects, Address frame, Address code) {
    // Freed code's address is used again, so its file's goes with it.
    const FrameLayout& layout = objects.layout();
    key.add(hash_with(hash_with(OwnMemory::at<Address>(code + layout.filename), code << 16U),
                      OwnMemory::at<std::uint32_t>(frame + layout.instruction)));
  });
  return key.value();
}

std::vector<PythonFrame> PythonFrames::stack() const {
  std::vector<PythonFrame> frames;
  for_each_frame([&](const auto& objects, Address frame, Address code) {
    frames.push_back({objects.file_of(code),
                      static_cast<std::uint32_t>(std::max(0, line_of(frame, code))),
                      objects.function_of(code)});
  });
  return frames;
}

int PythonFrames::line_of(Address frame, Address code) const {
  if (minor_ != 11) return reinterpret_cast<int (*)(void*)>(line_function_)(pointer_to(frame));
  constexpr std::size_t kInstructions = 184;
  const auto offset = static_cast<int>(OwnMemory::at<Address>(frame + 56) - (code + kInstructions));
  return reinterpret_cast<int (*)(void*, int)>(line_function_)(pointer_to(code), offset);
}

}  // namespace jx::inject
