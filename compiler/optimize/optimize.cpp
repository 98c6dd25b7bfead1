#include "compiler/optimize/optimize.h"

#include "compiler/optimize/passes.h"

namespace pipec::ir {
namespace {

struct Pass {
  void (*run)(Module&);
  bool is_optional;
};

constexpr Pass kPlanningPasses[] = {
    {simplify, false},
    // `widen_sums` must see the same code with and without the optional passes.
    {inline_calls, false},
    {simplify, false},
    {widen_sums, false},
    {fold_constants, true},
    {summarize_effects, false},
    {fuse_narrow, true},
    {infer_lengths, true},
    // After `fuse_narrow`, which brings one operation's List to the next one's loop.
    {fuse_lists, true},
    // This and the next need a chain over a List to be one loop.
    {stream_partitions, true},
    {combine_groups, true},
    {filter_early, true},
    {drop_unused_fields, true},
    {limit_sorts, true},
    {share_sort_keys, true},
    {infer_remaining_lengths, true},
};

}  // namespace

void plan(Module& module, bool optimize) {
  for (const Pass& pass : kPlanningPasses) {
    if (optimize || !pass.is_optional) pass.run(module);
  }
}

void prepare_for_code_generation(Module& module) {
  choose_columns(module);
  guard_recursion(module);
  expand_loops(module);
  vectorize_rows(module);
  outline_kernels(module);
  expand_lists(module);
  simplify(module);
  outline_hot_loops(module);
  simplify(module);
  forward_variables(module);
  count_references(module);
  split_large_functions(module);  // Earlier, its calls would keep values alive, and so shared, for longer.
}

}  // namespace pipec::ir
