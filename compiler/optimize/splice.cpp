#include "compiler/optimize/splice.h"

#include "compiler/lineage/builder.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {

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

}  // namespace pipec::ir
