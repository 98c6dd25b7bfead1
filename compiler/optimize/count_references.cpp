// Works backwards through each function with the set of owning registers that are still needed. A register
// that leaves the set is released there, and one that is given away while still in it is retained first.
#include <algorithm>
#include <set>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/ownership.h"
#include "compiler/optimize/passes.h"

namespace pipec::ir {
namespace {

using Live = std::set<Reg>;

/// Such a region is left by an exception, which ends the job, so it need release nothing.
bool always_fails(const Region& region) {
  return !region.body.empty() && region.body.back().op == Op::kUnreachable &&
         std::ranges::all_of(region.body, [](const Instruction& inner) { return inner.regions.empty(); });
}

class ReferenceCounter {
 public:
  ReferenceCounter(Module& module, const Ownership& ownership) : module_(module), ownership_(ownership) {}

  void run(Function& function) {
    do {
      has_changed_ = false;
      visit(function.region, {});
    } while (has_changed_);
    is_editing_ = true;
    const Live live = visit(function.region, {});

    Live owned;
    for (const Reg parameter : function.region.parameters) {
      if (ownership_.owns(parameter)) owned.insert(parameter);
    }
    release_first(function.region, owned, live);
  }

 private:
  /// Gives what is live on entering the region.
  Live visit(Region& region, Live live) {
    std::vector<Instruction> reversed;
    for (std::size_t i = region.body.size(); i-- > 0;) {
      Instruction& instruction = region.body[i];
      Regs retains;
      Regs releases;
      if (instruction.regions.empty()) {
        visit_simple(instruction, live, retains, releases);
      } else {
        live = visit_structured(instruction, live);
      }
      if (!is_editing_) continue;

      const bool is_last = instruction.op == Op::kReturn;
      const auto add = [&, site = instruction.site](Op op, const Regs& regs) {
        for (const Reg reg : regs) reversed.push_back({.op = op, .operands = {reg}, .site = site});
      };
      if (!is_last) add(Op::kRelease, releases);
      add(Op::kRetain, owned_loads(instruction));
      reversed.push_back(std::move(instruction));
      if (is_last) add(Op::kRelease, releases);
      add(Op::kRetain, retains);
    }
    if (is_editing_)
      region.body.assign(std::make_move_iterator(reversed.rbegin()),
                         std::make_move_iterator(reversed.rend()));
    return live;
  }

  Regs owned_loads(const Instruction& instruction) const {
    Regs loaded = instruction.op == Op::kLoad ? instruction.results : Regs{};
    std::erase_if(loaded, [&](Reg reg) { return !ownership_.owns(reg); });
    return loaded;
  }

  void visit_simple(const Instruction& instruction, Live& live, Regs& retains, Regs& releases) {
    if (instruction.op == Op::kExit) live = after_block_.at(instruction.label);
    if (instruction.op == Op::kUnreachable || instruction.op == Op::kReturn) live.clear();
    for (const Reg result : instruction.results) {
      if (ownership_.owns(result) && live.erase(result) == 0) releases.push_back(result);
    }

    // What the instruction only borrows must outlast it, so it cannot also be moved into it.
    const std::vector<bool> consumed = ownership_.consumed_operands(instruction);
    for (std::size_t i = 0; i < consumed.size(); ++i) {
      const Reg operand = instruction.operands[i];
      const std::optional<Reg> keeper = ownership_.keeper_of(operand);
      if (keeper && !(consumed[i] && *keeper == operand) && live.insert(*keeper).second)
        releases.push_back(*keeper);
    }
    for (std::size_t i = 0; i < consumed.size(); ++i) {
      const Reg operand = instruction.operands[i];
      if (!consumed[i] || !module_.is_reference(operand)) continue;
      if (!ownership_.owns(operand) || !live.insert(operand).second) retains.push_back(operand);
    }
  }

  Live visit_structured(Instruction& instruction, const Live& after) {
    if (instruction.op == Op::kBlock) {
      after_block_[instruction.label] = after;
      return visit(instruction.regions[0], after);
    }
    if (instruction.op == Op::kLoop) {
      Live& at_start = at_loop_start_[instruction.label];
      const Live live = visit(instruction.regions[0], at_start);
      has_changed_ |= live != at_start;
      return at_start = live;
    }
    const Live then = visit(instruction.regions[0], after);
    const Live otherwise = visit(instruction.regions[1], after);
    Live either = then;
    either.insert_range(otherwise);
    release_first(instruction.regions[0], either, then);
    release_first(instruction.regions[1], either, otherwise);
    return either;
  }

  void release_first(Region& region, const Live& held, const Live& needed) {
    if (!is_editing_ || always_fails(region)) return;
    std::vector<Instruction> releases;
    for (const Reg reg : held) {
      if (!needed.contains(reg)) releases.push_back({.op = Op::kRelease, .operands = {reg}});
    }
    region.body.insert_range(region.body.begin(), releases);
  }

  Module& module_;
  const Ownership& ownership_;
  std::unordered_map<Label, Live> after_block_;
  std::unordered_map<Label, Live> at_loop_start_;
  bool has_changed_ = false;
  bool is_editing_ = false;
};

}  // namespace

void count_references(Module& module) {
  const Ownership ownership(module);
  for (Function& function : module.functions) {
    walk_and_edit(function.region, [&](Instruction& loop) {
      if (loop.op == Op::kLoop) loop.label = module.new_label();
    });
    ReferenceCounter(module, ownership).run(function);
  }
}

}  // namespace pipec::ir
