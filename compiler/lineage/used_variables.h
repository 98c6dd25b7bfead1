#pragma once

#include <vector>

#include "compiler/check/typed_tree.h"

namespace pipec::ir {

/// The variables that an expression names or that the functions it names read, each once, in order of first
/// use.
std::vector<const typed::Variable*> used_variables(const typed::Expr& expr);

}  // namespace pipec::ir
