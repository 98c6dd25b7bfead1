#include <algorithm>
#include <utility>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/call_graph.h"
#include "compiler/optimize/passes.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {
namespace {

constexpr std::size_t kSmallFunction = 60;
constexpr std::size_t kLargeFunction = 2'000;

void inline_call(const Instruction& call, Region copy, Builder& builder) {
  builder.assign(std::exchange(copy.parameters, {}), call.operands);
  const bool returns = !copy.body.empty() && copy.body.back().op == Op::kReturn;
  const Regs results = returns ? copy.body.back().operands : Regs{};
  if (returns) copy.body.pop_back();
  builder.add_all(std::move(copy.body));
  if (returns) {
    builder.assign(call.results, results);
  } else {
    builder.perform(Op::kUnreachable, {});
  }
}

/// One level of a small recursive function within itself saves half of its calls.
void unroll_recursion(Module& module, std::size_t index) {
  const Region original = module.functions[index].region;
  rewrite(module, module.functions[index].region, [&](const Instruction& call, Builder& builder) {
    if (call.op != Op::kCall || std::cmp_not_equal(call.number, index)) return false;
    inline_call(call, cloned_with_own_registers(module, original), builder);
    return true;
  });
}

void drop_uncalled_functions(Module& module) {
  std::vector<std::size_t> reached = CallGraph(module).callees_first;
  std::ranges::sort(reached);
  std::vector<Function> kept;
  for (const std::size_t index : reached) {
    walk_and_edit(kept.emplace_back(std::move(module.functions[index])).region, [&](Instruction& call) {
      if (call.op == Op::kCall)
        call.number = std::ranges::lower_bound(reached, call.number) - reached.begin();
    });
  }
  module.functions = std::move(kept);
}

}  // namespace

void inline_calls(Module& module) {
  const CallGraph graph(module);
  std::vector<bool> is_inlined(module.functions.size());
  for (const std::size_t index : graph.callees_first) {
    Region& region = module.functions[index].region;
    rewrite(module, region, [&](Instruction& call, Builder& builder) {
      if (call.op != Op::kCall || !is_inlined[call.number]) return false;
      Region& callee = module.functions[call.number].region;
      const bool is_only_call = graph.call_counts[call.number] == 1;
      inline_call(call, is_only_call ? std::exchange(callee, {}) : cloned_with_own_registers(module, callee),
                  builder);
      return true;
    });
    const std::size_t limit = graph.call_counts[index] == 1 ? kLargeFunction : kSmallFunction;
    if (graph.closes_cycle[index] && size_of(region) <= kSmallFunction) unroll_recursion(module, index);
    is_inlined[index] = !graph.closes_cycle[index] && size_of(region) <= limit;
  }
  drop_uncalled_functions(module);
}

}  // namespace pipec::ir
