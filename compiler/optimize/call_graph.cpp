#include "compiler/optimize/call_graph.h"

namespace pipec::ir {

CallGraph::CallGraph(const Module& module)
    : call_counts(module.functions.size()), closes_cycle(module.functions.size()) {
  enum class Visit : std::uint8_t { kNot, kOpen, kDone };
  struct Step {
    std::size_t function;
    bool is_leaving;
  };
  std::vector<Visit> visits(module.functions.size());
  std::vector<Step> steps = {{0, false}};
  while (!steps.empty()) {
    const auto [function, is_leaving] = steps.back();
    steps.pop_back();
    if (is_leaving) {
      visits[function] = Visit::kDone;
      callees_first.push_back(function);
    } else if (visits[function] == Visit::kOpen) {
      closes_cycle[function] = true;
    } else if (visits[function] == Visit::kNot) {
      visits[function] = Visit::kOpen;
      steps.push_back({function, true});
      walk(module.functions[function].region, [&](const Instruction& call) {
        if (call.op != Op::kCall) return;
        ++call_counts[call.number];
        steps.push_back({static_cast<std::size_t>(call.number), false});
      });
    }
  }
}

}  // namespace pipec::ir
