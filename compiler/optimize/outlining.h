// Moving parts of a function into functions of their own.
#pragma once

#include <string>
#include <vector>

#include "compiler/lineage/ir.h"

namespace pipec::ir {

/// Replaces each of the parts, which are closed and not within one another, with a call to a new function. It
/// takes the registers that the part needs, and returns those that it sets for others.
void outline_parts(Module& module, std::size_t function, const std::vector<Instruction*>& parts,
                   const std::string& name);

}  // namespace pipec::ir
