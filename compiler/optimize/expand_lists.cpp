#include "compiler/lineage/builder.h"
#include "compiler/optimize/passes.h"

namespace pipec::ir {
namespace {

/// Fills a List of known length with plain stores, which LLVM can vectorise.
void fill_exactly(Builder& builder, Reg result, Reg length,
                  const std::function<void(Reg list, Reg count)>& fill) {
  const Reg empty = builder.constant(builder.module.type_of(result), 0);
  const Reg list = builder.compute(Op::kReserve, {empty, length});
  const Reg count = builder.variable(builder.integer(0));
  fill(list, count);
  builder.assign({result}, {builder.compute(Op::kSetLength, {list, count})});
}

void store_next(Builder& builder, Reg list, Reg count, const Regs& item) {
  builder.store(builder.module.item_type(list), builder.item_address(list, count), item, {list});
  builder.assign({count}, {builder.compute(Op::kIncrement, {count})});
}

void expand_range(Builder& builder, const Instruction& range) {
  const Reg start = range.operands[0];
  const Reg end = range.operands[1];
  fill_exactly(builder, range.results[0], builder.range_length(start, end), [&](Reg list, Reg count) {
    builder.count(start, end, [&](Reg number) { store_next(builder, list, count, {number}); });
  });
}

void expand_generator(Builder& builder, Instruction& generate) {
  const auto run = [&](const std::function<void(Builder&, const Regs&)>& add_item) {
    rewrite(builder.module, generate.regions[0], [&](Instruction& emit, Builder& inner) {
      if (emit.op != Op::kEmit || emit.label != generate.label) return false;
      add_item(inner, emit.operands);
      return true;
    });
    builder.add_all(std::move(generate.regions[0].body));
  };
  const Reg result = generate.results[0];
  if (!generate.operands.empty()) {
    fill_exactly(builder, result, generate.operands[0], [&](Reg list, Reg count) {
      run([&](Builder& inner, const Regs& item) { store_next(inner, list, count, item); });
    });
    return;
  }
  const Reg list = builder.variable(builder.constant(builder.module.type_of(result), 0));
  run([&](Builder& inner, const Regs& item) { inner.assign({list}, {inner.push(list, item)}); });
  builder.assign({result}, {list});
}

void expand_item(Builder& builder, const Instruction& item) {
  const Reg list = item.operands[0];
  builder.add({.op = Op::kLoad,
               .results = item.results,
               .operands = {builder.item_address(list, item.operands[1]), list},
               .type = builder.module.item_type(list)});
}

bool expand_loop(Instruction& for_each, Builder& builder) {
  if (for_each.op != Op::kForEach) return false;
  const Reg list = for_each.operands[0];
  Instruction& loop = builder.count(builder.integer(0), builder.length(list), [&](Reg index) {
    builder.add({.op = Op::kItem, .results = for_each.regions[0].parameters, .operands = {list, index}});
    builder.add_all(std::move(for_each.regions[0].body));
  });
  loop.is_cold = for_each.is_cold;
  return true;
}

bool expand(Instruction& instruction, Builder& builder) {
  switch (instruction.op) {
    case Op::kRange:
      expand_range(builder, instruction);
      return true;
    case Op::kGenerate:
      expand_generator(builder, instruction);
      return true;
    case Op::kItem:
      expand_item(builder, instruction);
      return true;
    default:
      return false;
  }
}

}  // namespace

void expand_loops(Module& module) {
  for (Function& function : module.functions) rewrite(module, function.region, expand_loop);
}

void expand_lists(Module& module) {
  for (Function& function : module.functions) rewrite(module, function.region, expand);
}

}  // namespace pipec::ir
