#include "compiler/optimize/guards.h"

#include <algorithm>
#include <unordered_map>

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

const Region& guarded_region(const Module& module, const Instruction& transform) {
  const Region* guarded = &transform.regions[kStep];
  while (const Instruction* guard = only_guard(module, transform, *guarded)) guarded = guard->regions.data();
  return *guarded;
}

bool is_captured(const Instruction& transform, const Usage& usage, Reg reg) {
  return usage.of(reg).assignments.empty() && !std::ranges::contains(transform.state, reg);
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

Regs required_tests(const Module& module, const Instruction& transform, const Usage& usage) {
  const Region& step = transform.regions[kStep];
  std::unordered_map<Reg, Conjunction> conjunctions;
  walk(step, [&](const Instruction& choice) {
    if (const std::optional<Conjunction> both = as_conjunction(choice, usage))
      conjunctions[both->result] = *both;
  });

  Regs tests;
  const auto require = [&](this const auto& self, Reg truth) -> void {
    if (const auto both = conjunctions.extract(truth)) {
      self(both.mapped().first);
      self(both.mapped().second);
    } else if (const Instruction* copy = usage.definition(truth, Op::kCopy)) {
      self(copy->operands[0]);
    } else {
      tests.push_back(truth);
    }
  };
  const Region* guarded = &step;
  while (const Instruction* guard = only_guard(module, transform, *guarded)) {
    require(guard->operands[0]);
    guarded = guard->regions.data();
  }
  return tests;
}

std::optional<Instruction> as_selection(const Module& module, const Region& region, Reg reg,
                                        const Usage& usage) {
  if (module.is_reference(reg) || usage.of(reg).assignments.size() != 2) return std::nullopt;
  std::optional<Instruction> selection;
  walk(region, [&](const Instruction& choice) {
    if (choice.op != Op::kIf) return;
    Regs operands = choice.operands;
    for (const Region& branch : choice.regions) {
      const auto copy = std::ranges::find(branch.body, Regs{reg}, &Instruction::results);
      if (copy == branch.body.end() || copy->op != Op::kCopy) return;
      operands.push_back(copy->operands[0]);
    }
    selection = {.op = Op::kSelect, .results = {reg}, .operands = operands};
  });
  return selection;
}

}  // namespace pipec::ir
