#include "compiler/optimize/row_slice.h"

#include <algorithm>

#include "compiler/optimize/guards.h"
#include "runtime/abi/value.h"

namespace pipec::ir {

std::optional<Reg> RowSlice::add(Reg reg, std::size_t depth) {
  constexpr std::size_t kMostInstructions = 40;
  if (const auto known = copies_.find(reg); known != copies_.end()) return known->second;
  if (depth + code_.size() > kMostInstructions) return std::nullopt;
  return copies_[reg] = copy(reg, depth + 1);
}

std::optional<Reg> RowSlice::copy(Reg reg, std::size_t depth) {
  if (is_captured(transform_, usage_, reg)) return reg;
  const Region& step = transform_.regions[kStep];
  const Reg own = module_.new_register(module_.type_of(reg));
  if (const auto leaf = std::ranges::find(step.parameters, reg); leaf != step.parameters.end()) {
    leaves_.emplace_back(leaf - step.parameters.begin(), own);
    return own;
  }
  if (usage_.of(reg).is_parameter || std::ranges::contains(transform_.state, reg)) return std::nullopt;

  std::optional<Instruction> instruction = usage_.is_assigned_once(reg)
                                               ? *usage_.of(reg).assignments[0].instruction
                                               : as_selection(module_, step, reg, usage_);
  if (!instruction || !may_run_for_any_row(*instruction)) return std::nullopt;
  for (Reg& operand : instruction->operands) {
    const std::optional<Reg> known = add(operand, depth);
    if (!known) return std::nullopt;
    operand = *known;
  }
  instruction->results = {own};
  code_.push_back(std::move(*instruction));
  return own;
}

bool RowSlice::may_run_for_any_row(const Instruction& instruction) const {
  if (calls_native(instruction, {"pipe_string_equal"})) {
    return std::ranges::any_of(instruction.operands, [&](Reg side) {
      const Instruction* literal = usage_.definition(side, Op::kConstant);
      return literal != nullptr && literal->text.size() <= rt::String::kInlineCapacity;
    });
  }
  return instruction.op == Op::kConstant ||
         (is_cheap(module_, instruction) && !own_effects(module_, instruction).any());
}

void RowSlice::write(Builder& builder, const std::function<Reg(std::size_t leaf)>& load) const {
  for (const auto& [leaf, reg] : leaves_) builder.assign({reg}, {load(leaf)});
  builder.add_all(code_);
}

}  // namespace pipec::ir
