#pragma once

#include <llvm/Target/TargetMachine.h>

#include <memory>

#include "compiler/codegen/codegen.h"

namespace pipec::codegen {

std::unique_ptr<llvm::TargetMachine> create_machine(const Target& target, llvm::CodeGenOptLevel level);

}  // namespace pipec::codegen
