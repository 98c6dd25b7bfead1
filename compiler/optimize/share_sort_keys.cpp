#include <algorithm>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/passes.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {
namespace {

Instruction* only_emit(Instruction& transform) {
  std::vector<Instruction*> emits;
  for (Region& region : transform.regions) {
    walk_and_edit(region, [&](Instruction& emit) {
      if (emit.op == Op::kEmit && emit.label == transform.label) emits.push_back(&emit);
    });
  }
  return emits.size() == 1 ? emits[0] : nullptr;
}

void share(Module& module, Instruction& emit, Instruction& sort) {
  const rt::Type* key_type = module.item_type(sort.operands[0])->parts[0];
  const Regs key = slice(emit.operands, 0, key_type->leaves.size());
  const Regs value = slice(emit.operands, key.size(), emit.operands.size() - key.size());
  Regs rest = value;
  std::erase_if(rest, [&](Reg leaf) { return std::ranges::contains(key, leaf); });
  if (rest.size() == value.size()) return;

  emit.operands = joined(key, rest);
  const rt::Type* pair = rt::Type::of(rt::Kind::kTuple, {key_type, tuple_of(module, rest)});
  const rt::Type* pairs = rt::Type::of(rt::Kind::kRdd, {pair});
  module.register_types[sort.operands[0]] = pairs;

  Instruction restore = new_transform(module, module.new_register(pairs), module.item_type(sort.results[0]));
  restore.results = std::exchange(sort.results, restore.operands);
  Region& step = restore.regions[kStep];
  step.parameters = module.new_registers(pair);
  Regs restored;
  for (const Reg leaf : value)
    restored.push_back(step.parameters[std::ranges::find(emit.operands, leaf) - emit.operands.begin()]);
  Builder(module, step.body, sort.site).emit(restore.label, restored);

  sort.text = "pipe_rdd_sort_pairs";
  sort.passing[2].type = pair->parts[1];  // After the result and the key's type.
  replace_in_place(module, sort, [&](Builder& builder) {
    builder.add(std::move(sort));
    builder.add(std::move(restore));
  });
}

}  // namespace

void share_sort_keys(Module& module) {
  for (Function& function : module.functions) {
    const Usage usage(function.region);
    walk_and_edit(function.region, [&](Instruction& sort) {
      if (!calls_native(sort, {"pipe_rdd_sort"}) || usage.of(sort.operands[0]).uses.size() != 1) return;
      Instruction* keyed = usage.definition(sort.operands[0], Op::kTransform);
      if (Instruction* emit = keyed != nullptr ? only_emit(*keyed) : nullptr) share(module, *emit, sort);
    });
  }
  fuse_narrow(module);
}

}  // namespace pipec::ir
