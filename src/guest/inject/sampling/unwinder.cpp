#include "guest/inject/sampling/unwinder.hpp"

#include <sys/auxv.h>

#include <cstring>

namespace jx::inject {
namespace {

constexpr std::size_t kDeepestUnwind = 256;
constexpr std::size_t kMostRules = 32768;

#if defined(__aarch64__)

/// Pointer authentication signs a return address in the bits above these.
constexpr Address kAddressBits = (Address{1} << 48U) - 1;

/// The frame's record is at the bottom of the frame, unless it passes arguments on the stack.
Address bytes_below_frame_pointer(const FrameRules& /*rules*/, LiveMemory& /*memory*/) {
  return 0;
}

#else

constexpr Address kAddressBits = ~Address{0};

/// The size of the frame's variables, by the instructions with which its prologue makes room.
Address bytes_below_frame_pointer(const FrameRules& rules, LiveMemory& memory) {
  const std::string code = memory.bytes_at(rules.function, 96);
  const auto operand = [&](std::size_t place) {
    return static_cast<Address>(memory.at<std::int32_t>(rules.function + place));
  };
  const auto has = [&](std::size_t place, std::string_view bytes) {
    return code.compare(place, bytes.size(), bytes) == 0;
  };
  auto bytes = static_cast<Address>(rules.pushed_bytes);
  for (std::size_t i = 0; i + 8 < code.size(); ++i) {
    if (has(i, "\x48\x83\xec")) return bytes + (operand(i + 3) & 0x7fU);  // sub $byte, %rsp
    if (has(i, "\x48\x83\xc4\x80")) return bytes + 128;                   // add $-128, %rsp
    // A large frame is probed page by page, in a loop that ends at %r11 or in a row.
    constexpr Address kProbeStep = 4096;
    if (has(i, "\x4c\x8d\x9c\x24")) bytes -= operand(i + 4) + kProbeStep;  // lea -n(%rsp), %r11
    if (!has(i, "\x48\x81\xec")) continue;                                 // sub $word, %rsp
    bytes += operand(i + 3);
    if (operand(i + 3) != kProbeStep) break;
  }
  return bytes;
}

#endif

/// Not every C library's start-up code says that it is the outermost frame.
bool is_outermost(Address instruction, const std::optional<FrameRules>& rules) {
  constexpr Address kStartUpBytes = 64;
  static const Address entry = ::getauxval(AT_ENTRY);
  return instruction - entry < kStartUpBytes ||
         (rules && rules->return_address.base == Location::Undefined);
}

}  // namespace

void Unwinder::refresh() {
  if (modules_.refresh() || rules_.size() > kMostRules) rules_.clear();
}

const std::optional<FrameRules>& Unwinder::rules_at(Address instruction) {
  const auto added = rules_.try_emplace(instruction);
  const Module* module = added.second ? modules_.around(instruction) : nullptr;
  if (module != nullptr)
    added.first->second = frame_rules_at(instruction, module->unwind_index, memory_);
  return added.first->second;
}

std::optional<Address> Unwinder::stack_word(Address address) {
  Address word = 0;
  if (copied_from_ == 0) {
    if (!memory_.read(address, &word, sizeof word)) return std::nullopt;
    return word;
  }
  const Address offset = address - copied_from_;
  if (offset >= copy_.size() || copy_.size() - offset < sizeof word) return std::nullopt;
  std::memcpy(&word, copy_.data() + offset, sizeof word);
  return word;
}

std::optional<Address> Unwinder::value_of(const Location& location, const Registers& registers,
                                          std::optional<Address> cfa) {
  std::optional<Address> base;
  if (location.base == Location::Cfa) base = cfa;
  if (location.base == Location::StackPointer) base = registers.stack_pointer;
  if (location.base == Location::FramePointer) base = registers.frame_pointer;
  if (!base) return std::nullopt;
  const Address sum = *base + static_cast<Address>(location.offset);
  return location.is_in_memory ? stack_word(sum) : sum;
}

std::optional<Registers> Unwinder::caller_of(Registers registers, const FrameRules& rules) {
  // A frame pointer that no callee has saved is worked out. If it is wrong, the unwinding fails.
  if (rules.cfa.base == Location::FramePointer && !registers.frame_pointer)
    registers.frame_pointer = registers.stack_pointer + bytes_below_frame_pointer(rules, memory_);
  const auto cfa = value_of(rules.cfa, registers, std::nullopt);
  if (!cfa || *cfa < registers.stack_pointer) return std::nullopt;
  const auto restored = [&](const Location& location, std::optional<Address> now) {
    return location.base == Location::Unchanged ? now : value_of(location, registers, cfa);
  };
  const auto return_address = restored(rules.return_address, registers.link);
  if (!return_address || (*return_address & kAddressBits) == 0) return std::nullopt;
  // A return address may be on the line after the call, or in the next function.
  return Registers{(*return_address & kAddressBits) - 1, *cfa,
                   restored(rules.frame_pointer, registers.frame_pointer)};
}

std::vector<Address> Unwinder::unwind(Registers registers, std::string_view copy,
                                      Address copied_from) {
  refresh();
  memory_.forget();
  copy_ = copy;
  copied_from_ = copied_from;
  std::vector<Address> stack;
  while (stack.size() < kDeepestUnwind) {
    const auto& rules = rules_at(registers.instruction);
    stack.push_back(registers.instruction);
    if (is_outermost(registers.instruction, rules)) return stack;
    const auto caller = rules ? caller_of(registers, *rules) : std::nullopt;
    if (!caller) break;
    registers = *caller;
  }
  return {};
}

}  // namespace jx::inject
