#include "compiler/optimize/guards.h"

#include <algorithm>

namespace pipec::ir {
namespace {

bool matters(const Module& module, const Instruction& transform, const Region& region);

bool matters(const Module& module, const Instruction& transform, const Instruction& instruction) {
  if (own_effects(module, instruction).any()) return true;
  if (instruction.op == Op::kEmit && instruction.label == transform.label) return true;
  if (instruction.op == Op::kCopy && std::ranges::contains(transform.state, instruction.results[0]))
    return true;
  return std::ranges::any_of(instruction.regions,
                             [&](const Region& inner) { return matters(module, transform, inner); });
}

bool matters(const Module& module, const Instruction& transform, const Region& region) {
  return std::ranges::any_of(region.body,
                             [&](const Instruction& inner) { return matters(module, transform, inner); });
}

const Instruction* final_copy(const Region& branch) {
  return !branch.body.empty() && branch.body.back().op == Op::kCopy ? &branch.body.back() : nullptr;
}

}  // namespace

const Instruction* only_guard(const Module& module, const Instruction& transform, const Region& region) {
  const Instruction* guard = nullptr;
  for (const Instruction& instruction : region.body) {
    if (!matters(module, transform, instruction)) continue;
    if (guard != nullptr || instruction.op != Op::kIf || matters(module, transform, instruction.regions[1]))
      return nullptr;
    guard = &instruction;
  }
  return guard;
}

std::optional<Conjunction> as_conjunction(const Instruction& instruction, const Usage& usage) {
  if (instruction.op != Op::kIf) return std::nullopt;
  const Instruction* then = final_copy(instruction.regions[0]);
  const Instruction* otherwise = final_copy(instruction.regions[1]);
  if (then == nullptr || otherwise == nullptr || then->results != otherwise->results) return std::nullopt;
  const Instruction* constant = usage.definition(otherwise->operands[0], Op::kConstant);
  if (constant == nullptr || constant->number != 0 || usage.of(then->results[0]).assignments.size() != 2)
    return std::nullopt;
  return Conjunction{then->results[0], instruction.operands[0], then->operands[0]};
}

}  // namespace pipec::ir
