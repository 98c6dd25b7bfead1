#pragma once

#include <functional>

#include "compiler/lineage/builder.h"

namespace pipec::ir {

/// Writes the loop of a transform's step over `count` rows at `input`. It calls `run_step` where the step is
/// to go, which by then has no parameters: it loads each leaf where that is first needed.
void loop_over_batch(Builder& builder, Instruction& transform, Reg input, Reg count,
                     const std::function<void(Reg index)>& run_step);

}  // namespace pipec::ir
