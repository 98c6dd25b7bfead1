#include "compiler/optimize/usage.h"

#include <algorithm>
#include <unordered_set>

namespace pipec::ir {
namespace {

bool repeats_its_regions(Op op) {
  return op == Op::kLoop || op == Op::kForEach || op == Op::kTransform || op == Op::kCombine;
}

}  // namespace

Usage::Usage(Region& region) : ends_(1) {
  ends_[0] = measure(region, 0);
  registers_.reserve(ends_.size());
  scan(region, nullptr);
}

Usage::Position Usage::measure(const Region& region, Position position) {
  for (const Instruction& instruction : region.body) {
    const Position own = ++position;
    ends_.push_back(0);
    for (const Region& inner : instruction.regions) position = measure(inner, position);
    ends_[own] = position;
  }
  return position;
}

void Usage::scan(Region& region, Instruction* owner) {
  const Position scope = open_loops_.empty() ? 0 : open_loops_.back();
  for (const Reg reg : region.parameters) {
    registers_[reg].assignments.push_back({owner, position_, scope});
    registers_[reg].is_parameter = true;
  }
  for (Instruction& instruction : region.body) {
    const Mention here{&instruction, ++position_, scope};
    for (const Reg reg : instruction.operands) use(reg, here);
    for (const Reg reg : instruction.results) registers_[reg].assignments.push_back(here);
    for (const Reg reg : instruction.state) {
      registers_[reg].assignments.push_back(here);
      use(reg, here);
    }
    if (repeats_its_regions(instruction.op)) open_loops_.push_back(here.position);
    for (Region& inner : instruction.regions) scan(inner, &instruction);
    if (repeats_its_regions(instruction.op)) open_loops_.pop_back();
  }
}

void Usage::use(Reg reg, Mention mention) {
  Register& used = registers_[reg];
  used.uses.push_back(mention);
  const Position assigned = used.assignments.empty() ? 0 : used.assignments.front().position;
  const auto outermost = std::ranges::upper_bound(open_loops_, assigned);
  Position until = outermost == open_loops_.end() ? mention.position : ends_[*outermost] + 1;
  if (mention.instruction->op == Op::kForEach) until = std::max(until, ends_[mention.position] + 1);
  used.last_use = std::max(used.last_use, until);
}

const Usage::Register& Usage::of(Reg reg) const {
  static const Register kUnknown;
  const auto found = registers_.find(reg);
  return found == registers_.end() ? kUnknown : found->second;
}

Instruction* Usage::definition(Reg reg, Op op) const {
  const Register& found = of(reg);
  if (found.assignments.size() != 1 || found.is_parameter) return nullptr;
  Instruction* instruction = found.assignments[0].instruction;
  return instruction->op == op ? instruction : nullptr;
}

Instruction* Usage::only_producer(const Instruction& consumer, Op op) const {
  const Register& between = of(consumer.operands[0]);
  Instruction* producer = definition(consumer.operands[0], op);
  const bool is_only = producer != nullptr && between.uses.size() == 1 &&
                       between.uses[0].scope == between.assignments[0].scope;
  return is_only ? producer : nullptr;
}

Instruction* Usage::only_producer(const Instruction& consumer,
                                  std::initializer_list<std::string_view> natives) const {
  Instruction* producer = only_producer(consumer, Op::kNative);
  return producer != nullptr && calls_native(*producer, natives) ? producer : nullptr;
}

bool Usage::is_made_for(Reg reg, Reg result) const {
  return is_assigned_once(reg) && !of(reg).is_parameter &&
         of(reg).assignments[0].scope == of(result).assignments[0].scope;
}

bool Usage::is_assigned_between(Reg reg, Position from, Position to) const {
  const std::vector<Mention>& assignments = of(reg).assignments;
  const auto next = std::ranges::upper_bound(assignments, from, {}, &Mention::position);
  return next != assignments.end() && next->position < to;
}

Regs free_registers(const std::vector<Region>& regions) {
  std::unordered_set<Reg> seen;
  Regs free;
  for (const Region& region : regions) {
    seen.insert_range(region.parameters);
    walk(region, [&](const Instruction& instruction) {
      for (const Reg reg : instruction.operands) {
        if (seen.insert(reg).second) free.push_back(reg);
      }
      seen.insert_range(instruction.results);
      for (const Region& inner : instruction.regions) seen.insert_range(inner.parameters);
    });
  }
  return free;
}

void substitute(Region& region, const std::unordered_map<Reg, Reg>& replacements) {
  if (replacements.empty()) return;
  walk_and_edit(region, [&](Instruction& instruction) {
    for (Reg& operand : instruction.operands) {
      for (auto found = replacements.find(operand); found != replacements.end();
           found = replacements.find(operand)) {
        operand = found->second;
      }
    }
  });
}

Region cloned(Module& module, const Region& region, const std::function<bool(Reg)>& is_own) {
  std::unordered_map<Reg, Reg> registers;
  std::unordered_map<Label, Label> labels;
  const auto rename = [&](Regs& regs) {
    for (Reg& reg : regs) {
      if (!is_own(reg)) continue;
      const auto [entry, is_new] = registers.try_emplace(reg);
      if (is_new) entry->second = module.new_register(module.type_of(reg));
      reg = entry->second;
    }
  };

  Region copy = region;
  rename(copy.parameters);
  walk_and_edit(copy, [&](Instruction& instruction) {
    rename(instruction.operands);
    rename(instruction.results);
    rename(instruction.state);
    for (Region& inner : instruction.regions) rename(inner.parameters);
    if (instruction.label != 0 && !instruction.regions.empty())
      labels[instruction.label] = module.new_label();
    if (const auto found = labels.find(instruction.label); found != labels.end())
      instruction.label = found->second;
  });
  return copy;
}

Region cloned_with_own_registers(Module& module, const Region& region,
                                 const std::function<bool(Reg)>& is_shared) {
  std::unordered_set<Reg> assigned(region.parameters.begin(), region.parameters.end());
  walk(region, [&](const Instruction& instruction) {
    assigned.insert_range(instruction.results);
    for (const Region& inner : instruction.regions) assigned.insert_range(inner.parameters);
  });
  return cloned(module, region,
                [&](Reg reg) { return assigned.contains(reg) && !(is_shared && is_shared(reg)); });
}

bool is_closed(const Instruction& instruction) {
  std::unordered_set<Label> blocks = {instruction.label};
  bool stays_within = instruction.op != Op::kExit;
  for (const Region& region : instruction.regions) {
    walk(region, [&](const Instruction& inner) {
      if (inner.op == Op::kBlock) blocks.insert(inner.label);
      stays_within &= inner.op != Op::kExit || blocks.contains(inner.label);
    });
  }
  return stays_within;
}

std::size_t count_jumps(const Region& region, Op op, Label label) {
  std::size_t count = 0;
  walk(region,
       [&](const Instruction& instruction) { count += instruction.op == op && instruction.label == label; });
  return count;
}

}  // namespace pipec::ir
