// Parsed files as bytes. The library is parsed while Pipe is built, since loading a tree is a hundred times
// quicker than parsing it with a cold ANTLR.
#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "compiler/syntax/ast.h"

namespace pipec::ast {

/// Appends a file's path, text and tree to `archive`.
void store(const Node& file, std::string& archive);

/// The trees of an archive that `store` wrote. Their sources, marked as the library's, are added to
/// `sources`.
std::vector<const Node*> load(std::string_view archive, std::deque<SourceFile>& sources, Arena& arena);

}  // namespace pipec::ast
