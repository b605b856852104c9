#include "guest/inject/sampling/frame_rules.hpp"

#include <utility>
#include <vector>

#include "guest/inject/sampling/unwind_tables.hpp"

namespace jx::inject {
namespace {

#if defined(__aarch64__)
constexpr std::uint64_t kFramePointerNumber = 29;
constexpr std::uint64_t kStackPointerNumber = 31;
#else
constexpr std::uint64_t kFramePointerNumber = 6;
constexpr std::uint64_t kStackPointerNumber = 7;
#endif

/// DWARF's DW_CFA_*. The last three have an operand in their low six bits.
enum class CfaOp : std::uint8_t {
  Nop = 0x00,
  Advance1 = 0x02,
  Advance2,
  Advance4,
  OffsetExtended,
  RestoreExtended,
  Undefined,
  SameValue,
  Register,
  RememberState,
  RestoreState,
  DefCfa,
  DefCfaRegister,
  DefCfaOffset,
  DefCfaExpression,
  Expression,
  OffsetExtendedSigned,
  DefCfaSigned,
  DefCfaOffsetSigned,
  NegateReturnSigning = 0x2d,
  ArgumentsSize,
  Advance = 0x40,
  Offset = 0x80,
  Restore = 0xc0,
};

Location::Base base_numbered(std::uint64_t number) {
  if (number == kStackPointerNumber) return Location::StackPointer;
  return number == kFramePointerNumber ? Location::FramePointer : Location::Unsupported;
}

/// Knows a register plus an offset, perhaps dereferenced, as gcc writes where it realigns the
/// stack.
Location take_expression(DwarfReader& program) {
  constexpr unsigned kFirstBaseRegister = 0x70;
  constexpr unsigned kDereference = 0x06;
  DwarfReader expression = program.take_part(program.take_unsigned());
  Location location{base_numbered(expression.take<std::uint8_t>() - kFirstBaseRegister),
                    expression.take_signed(), expression.has_more()};
  if ((location.is_in_memory && expression.take<std::uint8_t>() != kDereference) ||
      expression.has_more()) {
    location.base = Location::Unsupported;
  }
  return location;
}

/// Runs a function's programs up to one instruction, and keeps the rules of three registers.
class RuleMachine {
 public:
  RuleMachine(const UnwindEntry& entry, Address instruction)
      : entry_(entry), instruction_(instruction), reached_(entry.function) {}

  std::optional<FrameRules> rules() {
    rules_.function = entry_.function;
    if (!run(entry_.common_program)) return std::nullopt;
    initial_ = rules_;
    if (!run(entry_.own_program)) return std::nullopt;
    return rules_;
  }

 private:
  bool run(DwarfReader program) {
    while (program.has_more() && reached_ <= instruction_) {
      const unsigned byte = program.take<std::uint8_t>();
      const auto op = static_cast<CfaOp>(byte >= 0x40 ? byte & 0xc0U : byte);
      if (!move_on(op, byte & 0x3fU, program) && !define_cfa(op, program) &&
          !define_register(op, byte & 0x3fU, program) && !switch_state(op)) {
        return false;
      }
    }
    return !program.has_failed();
  }

  bool move_on(CfaOp op, unsigned operand, DwarfReader& program) {
    switch (op) {
      case CfaOp::Nop:
      case CfaOp::NegateReturnSigning:
        break;
      case CfaOp::ArgumentsSize:
        program.take_unsigned();
        break;
      case CfaOp::Advance:
        reached_ += operand * entry_.code_step;
        break;
      case CfaOp::Advance1:
        reached_ += program.take<std::uint8_t>() * entry_.code_step;
        break;
      case CfaOp::Advance2:
        reached_ += program.take<std::uint16_t>() * entry_.code_step;
        break;
      case CfaOp::Advance4:
        reached_ += program.take<std::uint32_t>() * entry_.code_step;
        break;
      default:
        return false;
    }
    return true;
  }

  bool define_cfa(CfaOp op, DwarfReader& program) {
    Location& cfa = rules_.cfa;
    if (op == CfaOp::DefCfa || op == CfaOp::DefCfaSigned || op == CfaOp::DefCfaRegister)
      cfa = {base_numbered(program.take_unsigned()), cfa.offset};
    switch (op) {
      case CfaOp::DefCfaRegister:
        break;
      case CfaOp::DefCfa:
      case CfaOp::DefCfaOffset:
        cfa.offset = static_cast<std::int64_t>(program.take_unsigned());
        break;
      case CfaOp::DefCfaSigned:
      case CfaOp::DefCfaOffsetSigned:
        cfa.offset = take_offset(program, true);
        break;
      case CfaOp::DefCfaExpression:
        cfa = take_expression(program);
        note_push(cfa);
        break;
      default:
        return false;
    }
    return true;
  }

  bool define_register(CfaOp op, unsigned operand, DwarfReader& program) {
    const bool names_register = (op >= CfaOp::OffsetExtended && op <= CfaOp::Register) ||
                                op == CfaOp::Expression || op == CfaOp::OffsetExtendedSigned;
    if (!names_register && op != CfaOp::Offset && op != CfaOp::Restore) return false;
    const std::uint64_t number = names_register ? program.take_unsigned() : operand;
    Location& rule = rule_in(rules_, number);
    switch (op) {
      case CfaOp::Restore:
      case CfaOp::RestoreExtended:
        rule = rule_in(initial_, number);
        break;
      case CfaOp::Undefined:
        rule = {Location::Undefined};
        break;
      case CfaOp::SameValue:
        rule = {};
        break;
      case CfaOp::Register:
        rule = {base_numbered(program.take_unsigned())};
        break;
      case CfaOp::Expression:
        rule = take_expression(program);
        if (std::exchange(rule.is_in_memory, true)) rule.base = Location::Unsupported;
        break;
      default:
        rule = {Location::Cfa, take_offset(program, op == CfaOp::OffsetExtendedSigned), true};
    }
    note_push(rule);
    return true;
  }

  bool switch_state(CfaOp op) {
    if (op == CfaOp::RememberState) {
      remembered_.push_back(rules_);
      return true;
    }
    if (op != CfaOp::RestoreState || remembered_.empty()) return false;
    rules_ = remembered_.back();
    remembered_.pop_back();
    return true;
  }

  std::int64_t take_offset(DwarfReader& program, bool is_signed) const {
    const std::uint64_t steps =
        is_signed ? static_cast<std::uint64_t>(program.take_signed()) : program.take_unsigned();
    return static_cast<std::int64_t>(steps * static_cast<std::uint64_t>(entry_.data_step));
  }

  Location& rule_in(FrameRules& rules, std::uint64_t number) {
    if (number == entry_.return_register) return rules.return_address;
    return number == kFramePointerNumber ? rules.frame_pointer : untracked_;
  }

  void note_push(const Location& saved) {
    constexpr std::int64_t kFramePointerToCfa = 16;
    constexpr std::int64_t kMostPushed = 256;
    if (!saved.is_in_memory || saved.offset > 0 || saved.offset < -kMostPushed) return;
    const std::int64_t below =
        -saved.offset - (saved.base == Location::Cfa ? kFramePointerToCfa : 0);
    rules_.pushed_bytes = std::max(rules_.pushed_bytes, below);
  }

  const UnwindEntry& entry_;
  Address instruction_;
  Address reached_;
  FrameRules rules_;
  FrameRules initial_;
  Location untracked_;
  std::vector<FrameRules> remembered_;
};

}  // namespace

std::optional<FrameRules> frame_rules_at(Address instruction, Address unwind_index,
                                         LiveMemory& memory) {
  const auto entry = find_unwind_entry(instruction, unwind_index, memory);
  return entry ? RuleMachine(*entry, instruction).rules() : std::nullopt;
}

}  // namespace jx::inject
