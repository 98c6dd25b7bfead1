#pragma once

#include "compiler/lineage/ir.h"

namespace pipec::ir {

/// Rewrites the lineage into its plan. With `optimize` off, only what the language's rules need is done.
void plan(Module& module, bool optimize);

/// Lowers a plan to what the code generator takes: plain functions with explicit reference counts.
void prepare_for_code_generation(Module& module);

}  // namespace pipec::ir
