#pragma once

#include <PipeParser.h>

#include "compiler/syntax/ast.h"
#include "compiler/syntax/tokens.h"

namespace pipec::syntax {

/// How deep a syntax tree may be. Each operator of a chain, and each call of one, adds to the depth.
constexpr std::uint32_t kMaxTreeHeight = 2000;

/// Thrown at the first construct that is past the limit.
struct TooDeep {
  Span span;
};

/// Turns ANTLR's parse tree of a statement, which was made from `tokens`, into the syntax tree.
const ast::Node& build_tree(grammar::PipeParser::StatementContext& statement, std::span<const Token> tokens,
                            ast::Arena& arena, Diagnostics& diagnostics);

}  // namespace pipec::syntax
