#pragma once

#include <llvm/IR/Module.h>

#include <string>

#include "compiler/codegen/codegen.h"

namespace pipec::codegen {

/// Optimises a module, unless it is cold, and gives its object file.
std::string compile_to_object(llvm::Module& module, const Target& target, bool is_cold);

}  // namespace pipec::codegen
