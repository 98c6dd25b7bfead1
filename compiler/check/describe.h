// Types and typed programs as text.
#pragma once

#include <string>
#include <string_view>

#include "compiler/check/typed_tree.h"

namespace pipec::typed {

/// As it is written in source, with `_` for what is not yet known.
std::string describe(const Type* type);

/// "List", "Int" and so on; empty for a kind that has no name of its own.
std::string_view name_of(TypeKind kind);
std::string_view symbol_of(BinaryOperator op);

/// Every statement and each of the program's functions, one node a line with its type.
std::string print(const Program& program);

}  // namespace pipec::typed
