#include <algorithm>

#include "compiler/optimize/passes.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {
namespace {

bool is_operation(const Instruction& instruction) {
  return instruction.op == Op::kNative || instruction.op == Op::kTransform || instruction.op == Op::kCombine;
}

/// False only for an RDD that is made here as rows, and goes nowhere but into other operations.
bool may_come_as_columns(const Usage& usage, Reg rdd) {
  const Usage::Register& reg = usage.of(rdd);
  if (reg.is_parameter || reg.assignments.size() != 1) return true;
  const auto may_cache = [](const Usage::Mention& use) {
    return !is_operation(*use.instruction) ||
           calls_native(*use.instruction, {"pipe_rdd_persist", "pipe_rdd_checkpoint"});
  };
  const Instruction& maker = *reg.assignments[0].instruction;
  if (!is_operation(maker) || calls_native(maker, {"pipe_read_parquet"}) ||
      std::ranges::any_of(reg.uses, may_cache))
    return true;
  return calls_native(maker, {"pipe_rdd_union", "pipe_rdd_coalesce", "pipe_rdd_zip_with_index"}) &&
         may_come_as_columns(usage, maker.operands[0]);
}

}  // namespace

void choose_columns(Module& module) {
  for (Function& function : module.functions) {
    const Usage usage(function.region);
    walk_and_edit(function.region, [&](Instruction& node) {
      if (node.op == Op::kTransform) node.takes_columns = may_come_as_columns(usage, node.operands[0]);
    });
  }
}

}  // namespace pipec::ir
