#include "guest/inject/sampling/python_threads.hpp"

#include <dlfcn.h>
#include <pthread.h>

#include "guest/inject/own_threads.hpp"
#include "guest/inject/sampling/python_lines.hpp"

namespace jx::inject {
namespace {

constexpr std::size_t kTypeOffset = 8;
constexpr unsigned kYieldingFlags = 0x2a0;  // CO_GENERATOR, CO_COROUTINE and CO_ASYNC_GENERATOR
constexpr std::size_t kMostCodes = 8192;
constexpr std::size_t kLongestLineTable = 1U << 20U;

std::size_t first_line_offset(int minor) {
  if (minor <= 10) return minor <= 7 ? 36 : 40;
  return minor == 11 ? 72 : 68;
}

std::size_t flags_offset(int minor) {
  if (minor <= 10) return minor <= 7 ? 32 : 36;
  return 48;
}

std::size_t line_table_offset(int minor) {
  if (minor <= 10) return minor <= 7 ? 112 : 120;
  return 136;
}

/// Where a thread's state has its pthread_t.
std::size_t pthread_offset(int minor) {
  if (minor <= 10) return minor == 6 ? 152 : 176;
  return minor == 12 ? 136 : 152;
}

/// The C library keeps a thread's id in its descriptor, at a place that it does not publish.
std::optional<std::size_t> find_id_in_pthread(LiveMemory& memory) {
  const pid_t id = current_thread_id();
  for (std::size_t offset = 0; offset < 1024; offset += sizeof(Address)) {
    if (memory.at<pid_t>(::pthread_self() + offset) == id) return offset;
  }
  return std::nullopt;
}

template <class Pointer>
Pointer python_symbol(const char* name) {
  return reinterpret_cast<Pointer>(::dlsym(RTLD_DEFAULT, name));
}

}  // namespace

PythonThreads::PythonThreads(const PythonFrames& interpreter, LiveMemory& memory)
    : interpreter_(interpreter),
      minor_(interpreter.minor()),
      memory_(memory),
      objects_(minor_, memory),
      code_type_(python_symbol<Address>("PyCode_Type")),
      bytes_type_(python_symbol<Address>("PyBytes_Type")),
      main_interpreter_(python_symbol<void* (*)()>(minor_ == 6 ? "PyInterpreterState_Head"
                                                               : "PyInterpreterState_Main")),
      first_thread_(python_symbol<void* (*)(void*)>("PyInterpreterState_ThreadHead")),
      id_in_pthread_(find_id_in_pthread(memory)) {
  constexpr std::size_t kBasicSizeOfType = 32;
  code_header_bytes_ = objects_.pointer_at(code_type_, kBasicSizeOfType);
}

void PythonThreads::distrust() {
  ++era_;
  listed_from_ = 0;
  if (codes_.size() > kMostCodes) codes_.clear();
}

/// The interpreter's functions that are called here only read a static variable. Before 3.11 the
/// interpreter's state is on the heap, and may be freed at any time.
Address PythonThreads::newest_state() {
  if (!interpreter_.is_running() || main_interpreter_ == nullptr || first_thread_ == nullptr)
    return 0;
  void* main = main_interpreter_();
  if (minor_ <= 10 || main == nullptr) return objects_.pointer_at(address_of(main), 8);
  return address_of(first_thread_(main));
}

pid_t PythonThreads::id_of(Address state) {
  const Address pthread = objects_.pointer_at(state, pthread_offset(minor_));
  return pthread != 0 && id_in_pthread_ ? memory_.at<pid_t>(pthread + *id_in_pthread_) : 0;
}

Address PythonThreads::state_of(pid_t id) {
  constexpr std::size_t kNextState = 8;
  constexpr int kMostStates = 1024;
  if (Address state = newest_state(); std::exchange(listed_from_, state) != state || state == 0) {
    states_.clear();
    // A new state names its parent until its own thread starts, so the oldest of a thread counts.
    for (int i = 0; state != 0 && i < kMostStates; ++i) {
      states_[id_of(state)] = state;
      state = objects_.pointer_at(state, kNextState);
    }
  }
  const auto found = states_.find(id);
  return found != states_.end() && id_of(found->second) == id ? found->second : 0;
}

const PythonThreads::Code* PythonThreads::code_at(Address address) {
  const auto known = codes_.find(address);
  if (known != codes_.end() && known->second.era == era_) return &known->second;
  if (objects_.pointer_at(address, kTypeOffset) != code_type_) return nullptr;
  const Address table = objects_.pointer_at(address, line_table_offset(minor_));
  if (objects_.pointer_at(table, kTypeOffset) != bytes_type_) return nullptr;
  const int first_line = memory_.at<int>(address + first_line_offset(minor_));
  const std::size_t table_bytes = std::min(objects_.pointer_at(table, 16), kLongestLineTable);
  const std::uint64_t identity =
      hash_with(hash_with(hash_with(table, table_bytes), static_cast<std::uint32_t>(first_line)),
                objects_.pointer_at(address, objects_.layout().filename));
  Code& code = codes_[address];
  code.era = era_;
  if (std::exchange(code.identity, identity) == identity) return &code;
  code.file = objects_.file_of(address);
  code.function = objects_.function_of(address);
  code.name_hash = std::hash<std::string>()(code.file + ':' + code.function);
  code.first_line = first_line;
  code.yields = (memory_.at<unsigned>(address + flags_offset(minor_)) & kYieldingFlags) != 0;
  code.line_table = memory_.bytes_at(table + 32, table_bytes);
  return &code;
}

long PythonThreads::offset_in(Address frame, Address code) {
  const Address field = frame + objects_.layout().instruction;
  if (minor_ <= 10) return memory_.at<int>(field) * (minor_ == 10 ? 2L : 1L);
  return static_cast<std::int32_t>(memory_.at<Address>(field) - (code + code_header_bytes_));
}

bool PythonThreads::read_stack(Address state) {
  stack_.clear();
  return objects_.for_each_frame(state, [&](Address frame, Address address) {
    const Code* code = code_at(address);
    if (code == nullptr) return false;
    const int line =
        line_in_table(minor_, code->line_table, code->first_line, offset_in(frame, address));
    stack_.push_back({code, static_cast<std::uint32_t>(std::max(line, 0))});
    return true;
  });
}

PythonThreads::Found PythonThreads::read(pid_t id) {
  constexpr int kMostTries = 10;
  for (int i = 0; i < kMostTries; ++i) {
    memory_.forget();
    const Address state = state_of(id);
    if (state == 0) return Found::NoFrames;
    if (!read_stack(state)) continue;
    if (stack_.empty()) return Found::NoFrames;
    // A generator loses its link to its caller as it yields.
    if (!stack_.back().code->yields) return Found::Stack;
  }
  return Found::Torn;
}

std::uint64_t PythonThreads::key() const {
  StackKey key;
  for (const Place& place : stack_) key.add(hash_with(place.code->name_hash, place.line));
  return key.value();
}

std::vector<PythonFrame> PythonThreads::frames() const {
  std::vector<PythonFrame> frames;
  frames.reserve(stack_.size());
  for (const Place& place : stack_)
    frames.push_back({place.code->file, place.line, place.code->function});
  return frames;
}

}  // namespace jx::inject
