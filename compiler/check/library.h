#pragma once

#include <string_view>

#include "compiler/syntax/ast.h"

namespace pipec {

/// The files of stdlib/, as compiler/syntax/archive.h stores them. The build generates its definition.
extern const std::string_view kLibraryArchive;

/// The trees of those files, loaded at the first call.
ast::Nodes library_files();

}  // namespace pipec
