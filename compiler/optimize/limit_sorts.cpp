#include "compiler/lineage/builder.h"
#include "compiler/optimize/passes.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {
namespace {

void sort_only_the_first(Module& module, Instruction& sort, Instruction& take) {
  const Reg input = sort.operands[0];
  const Reg sorted = sort.results[0];
  // The sort moves to the `take`, where the number of rows is known.
  replace_in_place(module, take, [&](Builder& builder) {
    builder.site = sort.site;
    builder.assign({sorted}, builder.call(NativeCall("pipe_rdd_sort_first", sort.effects)
                                              .out(module.type_of(sorted))
                                              .type(module.item_type(input)->parts[0])
                                              .type(module.item_type(sorted))
                                              .in(module.type_of(input), {input})
                                              .scalar(sort.operands[1])
                                              .scalar(sort.operands[2])
                                              .scalar(take.operands[1])
                                              .site()
                                              .operation(sort.operation + ", first rows only")));
    builder.add(std::move(take));
  });
  sort = {};
}

}  // namespace

void limit_sorts(Module& module) {
  for (Function& function : module.functions) {
    const Usage usage(function.region);
    std::vector<std::pair<Instruction*, Instruction*>> found;
    walk_and_edit(function.region, [&](Instruction& take) {
      if (!calls_native(take, {"pipe_rdd_take"})) return;
      if (Instruction* sort = usage.only_producer(take, {"pipe_rdd_sort", "pipe_rdd_sort_pairs"})) {
        found.emplace_back(sort, &take);
      }
    });
    for (const auto& [sort, take] : found) sort_only_the_first(module, *sort, *take);
  }
  simplify(module);
}

}  // namespace pipec::ir
