#include <utility>

#include "compiler/optimize/call_graph.h"
#include "compiler/optimize/passes.h"

namespace pipec::ir {

void summarize_effects(Module& module) {
  const CallGraph graph(module);
  for (Function& function : module.functions) function.effects = {};
  // Only recursion takes more than two rounds.
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (const std::size_t index : graph.callees_first) {
      Function& function = module.functions[index];
      const Effects effects = effects_of(module, function.region);
      has_changed |= std::exchange(function.effects, effects) != effects;
    }
  }
}

}  // namespace pipec::ir
