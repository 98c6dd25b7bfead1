#include <algorithm>
#include <unordered_set>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/passes.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {
namespace {

/// The generator's loop, if it is nothing but one loop that gives one item in each round.
const Instruction* one_to_one_loop(const Instruction& generate) {
  const std::vector<Instruction>& body = generate.regions[0].body;
  if (body.size() != 1 || body[0].op != Op::kForEach) return nullptr;
  const Region& round = body[0].regions[0];
  const bool ends_in_emit = !round.body.empty() && round.body.back().op == Op::kEmit;
  return ends_in_emit && count_jumps(round, Op::kEmit, generate.label) == 1 ? body.data() : nullptr;
}

void infer(Module& module, Region& region, bool may_measure_generators) {
  std::unordered_set<Reg> unmeasured;
  walk(region, [&](const Instruction& generate) {
    if (generate.op != Op::kGenerate || !generate.operands.empty() || may_measure_generators) return;
    const Instruction* loop = one_to_one_loop(generate);
    if (loop == nullptr || unmeasured.contains(loop->operands[0])) unmeasured.insert(generate.results[0]);
  });
  rewrite(module, region, [&](Instruction& generate, Builder& builder) {
    if (generate.op != Op::kGenerate || !generate.operands.empty() ||
        unmeasured.contains(generate.results[0]))
      return false;
    if (const Instruction* loop = one_to_one_loop(generate))
      generate.operands = {builder.length(loop->operands[0])};
    return false;
  });
}

}  // namespace

void infer_lengths(Module& module) {
  for (Function& function : module.functions) infer(module, function.region, false);
}

void infer_remaining_lengths(Module& module) {
  for (Function& function : module.functions) infer(module, function.region, true);
}

}  // namespace pipec::ir
