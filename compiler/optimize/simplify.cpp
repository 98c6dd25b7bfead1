#include <unordered_set>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/passes.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {
namespace {

/// Drops the exits of `label` that control would follow anyway, by falling off the end.
void drop_final_exits(Region& region, Label label) {
  if (region.body.empty()) return;
  Instruction& last = region.body.back();
  if (last.op == Op::kExit && last.label == label) {
    region.body.pop_back();
  } else if (last.op == Op::kIf || last.op == Op::kBlock) {
    for (Region& inner : last.regions) drop_final_exits(inner, label);
  }
}

void drop_unreachable_tail(Region& region) {
  for (std::size_t i = 0; i < region.body.size(); ++i) {
    if (!falls_through(region.body[i])) region.body.resize(i + 1);
  }
}

void flatten_blocks(Module& module, Region& region) {
  std::unordered_set<Label> left;
  walk_and_edit(region, [&](Instruction& instruction) {
    if (instruction.op == Op::kBlock) drop_final_exits(instruction.regions[0], instruction.label);
    if (instruction.op == Op::kExit) left.insert(instruction.label);
  });
  rewrite(module, region, [&](Instruction& instruction, Builder& builder) {
    for (Region& inner : instruction.regions) drop_unreachable_tail(inner);
    if (instruction.op != Op::kBlock || left.contains(instruction.label)) return false;
    builder.add_all(std::move(instruction.regions[0].body));
    return true;
  });
  drop_unreachable_tail(region);
}

void propagate_copies(Region& region) {
  const Usage usage(region);
  std::unordered_map<Reg, Reg> originals;
  walk(region, [&](const Instruction& copy) {
    if (copy.op == Op::kCopy && usage.is_assigned_once(copy.results[0]) &&
        usage.is_assigned_once(copy.operands[0])) {
      originals[copy.results[0]] = copy.operands[0];
    }
  });
  substitute(region, originals);
}

class DeadCodeRemover {
 public:
  explicit DeadCodeRemover(Module& module) : module_(module) {}

  void run(Region& region) {
    find_roots(region, nullptr);
    while (!pending_.empty()) {
      const Instruction* next = pending_.back();
      pending_.pop_back();
      follow(*next);
    }
    sweep(region);
  }

 private:
  void find_roots(const Region& region, const Instruction* parent) {
    for (const Instruction& instruction : region.body) {
      parents_[&instruction] = parent;
      for (const Reg result : instruction.results) assignments_[result].push_back(&instruction);
      const bool is_jump = !falls_through(instruction) || instruction.op == Op::kEmit;
      if (own_effects(module_, instruction).any()) {
        need(&instruction);
      } else if (is_jump) {
        add_jump(instruction);
      }
      const bool is_own_scope = instruction.op == Op::kGenerate || instruction.op == Op::kTransform;
      if (is_own_scope) scopes_.push_back(&instruction);
      for (const Region& inner : instruction.regions) find_roots(inner, &instruction);
      if (is_own_scope) scopes_.pop_back();
    }
  }

  /// A jump within a List or a lineage node matters only if that does.
  void add_jump(const Instruction& jump) {
    if (scopes_.empty()) {
      need(&jump);
    } else {
      jumps_[scopes_.back()].push_back(&jump);
    }
  }

  void need(const Instruction* instruction) {
    if (instruction != nullptr && needed_.insert(instruction).second) pending_.push_back(instruction);
  }

  void follow(const Instruction& instruction) {
    need(parents_[&instruction]);
    for (const Reg reg : joined(instruction.operands, instruction.state)) {
      for (const Instruction* assignment : std::exchange(assignments_[reg], {})) need(assignment);
    }
    if (instruction.regions.empty()) return;
    for (const Instruction* jump : jumps_[&instruction]) need(jump);
  }

  void sweep(Region& region) {
    for (Instruction& instruction : region.body) {
      const bool copies_itself = instruction.op == Op::kCopy && instruction.results == instruction.operands;
      if (!needed_.contains(&instruction) || copies_itself) instruction.op = Op::kNothing;
      for (Region& inner : instruction.regions) sweep(inner);
    }
    std::erase_if(region.body, [](const Instruction& instruction) { return instruction.op == Op::kNothing; });
  }

  Module& module_;
  std::unordered_map<const Instruction*, const Instruction*> parents_;
  std::unordered_map<const Instruction*, std::vector<const Instruction*>> jumps_;
  std::unordered_map<Reg, std::vector<const Instruction*>> assignments_;
  std::vector<const Instruction*> scopes_;
  std::unordered_set<const Instruction*> needed_;
  std::vector<const Instruction*> pending_;
};

}  // namespace

void simplify(Module& module) {
  for (Function& function : module.functions) {
    flatten_blocks(module, function.region);
    propagate_copies(function.region);
    DeadCodeRemover(module).run(function.region);
  }
}

void forward_variables(Module& module) {
  for (Function& function : module.functions) {
    const Usage usage(function.region);
    std::unordered_map<Reg, Reg> variables;
    walk_and_edit(function.region, [&](Instruction& copy) {
      if (copy.op != Op::kCopy || !usage.is_assigned_once(copy.results[0])) return;
      const Usage::Register& result = usage.of(copy.results[0]);
      if (usage.is_assigned_between(copy.operands[0], result.assignments[0].position, result.last_use))
        return;
      variables[copy.results[0]] = copy.operands[0];
    });
    substitute(function.region, variables);
    DeadCodeRemover(module).run(function.region);
  }
}

}  // namespace pipec::ir
