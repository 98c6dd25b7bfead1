#pragma once

#include "compiler/lineage/ir.h"

namespace pipec::ir {

/// Leaves Lists unbuilt that are only measured and indexed. Gives whether it found any.
bool pick_items(Module& module, Region& region);

}  // namespace pipec::ir
