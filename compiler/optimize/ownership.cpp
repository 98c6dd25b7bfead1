#include "compiler/optimize/ownership.h"

#include <algorithm>

#include "compiler/optimize/usage.h"

namespace pipec::ir {

Ownership::Ownership(Module& module) : module_(module) {
  for (const Function& function : module.functions) {
    for (const Reg parameter : function.region.parameters) borrowed_[parameter] = std::nullopt;
  }
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (const Function& function : module.functions) has_changed |= find_owned_parameters(function);
  }
  for (Function& function : module.functions) find_borrowed_loads(function);
}

std::vector<bool> Ownership::consumed_operands(const Instruction& instruction) const {
  std::vector<bool> consumed(instruction.operands.size());
  switch (instruction.op) {
    case Op::kCopy:
    case Op::kReserve:
    case Op::kSetLength:
    case Op::kDetach:
    case Op::kReinterpret:
      consumed[0] = true;
      break;
    case Op::kReturn:
      consumed.flip();
      break;
    case Op::kStore:
      std::fill_n(consumed.begin() + 1, instruction.type->leaves.size(), true);
      break;
    case Op::kCall: {
      const Regs& parameters = module_.functions[instruction.number].region.parameters;
      for (std::size_t i = 0; i < parameters.size(); ++i) consumed[i] = owns(parameters[i]);
      break;
    }
    case Op::kNative: {
      auto next = consumed.begin();
      for (const Passing& passing : instruction.passing) {
        if (passing.kind == Passing::Kind::kScalar) ++next;
        if (passing.kind == Passing::Kind::kIn || passing.kind == Passing::Kind::kInOut) {
          next = std::fill_n(next, passing.type->leaves.size(), passing.kind == Passing::Kind::kInOut);
        }
      }
      break;
    }
    default:
      break;
  }
  return consumed;
}

std::optional<Reg> Ownership::keeper_of(Reg reg) const {
  if (!module_.is_reference(reg)) return std::nullopt;
  const auto found = borrowed_.find(reg);
  return found == borrowed_.end() ? reg : found->second;
}

/// A function owns a parameter that it keeps or changes, so that an accumulator passed to it is not shared.
bool Ownership::find_owned_parameters(const Function& function) {
  bool has_changed = false;
  walk(function.region, [&](const Instruction& instruction) {
    const std::vector<bool> consumed = consumed_operands(instruction);
    for (std::size_t i = 0; i < consumed.size(); ++i) {
      const Reg operand = instruction.operands[i];
      if (consumed[i] && module_.is_reference(operand)) has_changed |= borrowed_.erase(operand) > 0;
    }
  });
  return has_changed;
}

/// A loaded value borrows from its owner if that is neither replaced nor given away while the value is in
/// use.
void Ownership::find_borrowed_loads(Function& function) {
  const Usage usage(function.region);
  const auto is_stable = [&](Reg owner, Usage::Position from, Usage::Position to) {
    if (usage.is_assigned_between(owner, from, to + 1)) return false;
    const std::vector<Usage::Mention>& uses = usage.of(owner).uses;
    for (auto use = std::ranges::upper_bound(uses, from, {}, &Usage::Mention::position);
         use != uses.end() && use->position <= to; ++use) {
      const std::vector<bool> consumed = consumed_operands(*use->instruction);
      for (std::size_t i = 0; i < consumed.size(); ++i) {
        if (consumed[i] && use->instruction->operands[i] == owner) return false;
      }
    }
    return true;
  };

  walk(function.region, [&](const Instruction& instruction) {
    if (instruction.op != Op::kLoad && instruction.op != Op::kConstant) return;
    const std::optional<Reg> owner =
        instruction.operands.size() > 1 ? keeper_of(instruction.operands[1]) : std::nullopt;
    for (const Reg result : instruction.results) {
      const Usage::Register& loaded = usage.of(result);
      if (!owner || is_stable(*owner, loaded.assignments[0].position, loaded.last_use))
        borrowed_[result] = owner;
    }
  });
}

}  // namespace pipec::ir
