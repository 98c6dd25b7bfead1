#include "compiler/lineage/builder.h"
#include "compiler/optimize/call_graph.h"
#include "compiler/optimize/passes.h"

namespace pipec::ir {

void guard_recursion(Module& module) {
  const CallGraph graph(module);
  for (const std::size_t index : graph.callees_first) {
    if (!graph.closes_cycle[index]) continue;
    Function& function = module.functions[index];
    std::vector<Instruction> rest = std::exchange(function.region.body, {});
    Builder builder(module, function.region.body, function.site);
    builder.call(NativeCall("pipe_check_stack").site());
    builder.add_all(std::move(rest));
  }
}

}  // namespace pipec::ir
