#include <algorithm>

#include "compiler/optimize/outlining.h"
#include "compiler/optimize/passes.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {
namespace {

/// A round that prints or runs an RDD operation takes far longer over that than over its own code.
bool is_hot_loop(const Instruction& loop) {
  if (loop.op != Op::kLoop || loop.is_cold) return false;
  return std::ranges::none_of(loop.regions[0].body, [](const Instruction& inner) {
    return inner.op == Op::kNative && inner.effects.acts;
  });
}

/// Chooses the innermost closed instructions that hold whole hot loops. Gives false if a loop is left for the
/// enclosing instruction to take.
bool choose_within(Region& region, std::vector<Instruction*>& chosen) {
  bool is_done = true;
  for (Instruction& instruction : region.body) {
    const std::size_t chosen_before = chosen.size();
    bool is_left = is_hot_loop(instruction);
    if (!is_left) {
      for (Region& inner : instruction.regions) is_left |= !choose_within(inner, chosen);
    }
    if (is_left && is_closed(instruction)) {
      chosen.resize(chosen_before);
      chosen.push_back(&instruction);
    } else if (is_left) {
      is_done = false;
    }
  }
  return is_done;
}

}  // namespace

void outline_hot_loops(Module& module) {
  std::vector<Instruction*> loops;
  choose_within(module.functions[0].region, loops);
  outline_parts(module, 0, loops, "loop");
  module.functions[0].is_cold = true;
}

}  // namespace pipec::ir
