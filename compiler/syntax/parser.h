#pragma once

#include "compiler/support/diagnostic.h"
#include "compiler/syntax/ast.h"

namespace pipec::syntax {

/// Always gives a tree, in which a statement with a syntax error is a kError node.
const ast::Node& parse(const SourceFile& file, ast::Arena& arena, Diagnostics& diagnostics);

}  // namespace pipec::syntax
