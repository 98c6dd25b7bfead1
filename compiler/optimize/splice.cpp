#include "compiler/optimize/splice.h"

#include <algorithm>

#include "compiler/lineage/builder.h"

namespace pipec::ir {
namespace {

/// The `var` that a Reference is, or is a part of, if any.
Reg container_of(const Usage& usage, Reg reg) {
  while (usage.is_assigned_once(reg) && !usage.of(reg).is_parameter) {
    const Instruction& source = *usage.of(reg).assignments[0].instruction;
    const bool has_owner = source.op == Op::kLoad && source.operands.size() > 1;
    if (source.op != Op::kCopy && source.op != Op::kItem && !has_owner) break;
    reg = source.operands[has_owner ? 1 : 0];
  }
  return reg;
}

}  // namespace

bool is_worth_splicing(const Region& producer, Label label, const Region& consumer) {
  constexpr std::size_t kMaxGrowth = 120;
  const std::size_t emits = count_jumps(producer, Op::kEmit, label);
  return emits <= 1 || (emits - 1) * size_of(consumer) <= kMaxGrowth;
}

void splice(Module& module, Region& producer, Label label, Region consumer,
            const std::function<bool(Reg)>& is_shared) {
  std::size_t remaining = count_jumps(producer, Op::kEmit, label);
  // In place, since callers hold pointers to other instructions.
  walk_and_edit(producer, [&](Instruction& emit) {
    if (emit.op != Op::kEmit || emit.label != label) return;
    Region copy = --remaining == 0 ? std::exchange(consumer, {})
                                   : cloned_with_own_registers(module, consumer, is_shared);
    replace_in_place(module, emit, [&](Builder& builder) {
      builder.assign(std::exchange(copy.parameters, {}), emit.operands);
      builder.add({.op = Op::kBlock, .label = module.new_label()}).regions.push_back(std::move(copy));
    });
  });
}

bool would_read_old_value(const Module& module, const Usage& usage, const Instruction& generate,
                          Usage::Position later) {
  const Usage::Position made = usage.end_of(usage.of(generate.results[0]).assignments[0].position);
  return std::ranges::any_of(free_registers(generate.regions), [&](Reg reg) {
    return module.is_reference(reg) && usage.is_assigned_between(container_of(usage, reg), made, later + 1);
  });
}

}  // namespace pipec::ir
