// From the IR, after `prepare_for_code_generation`, to machine code.
#pragma once

#include <string>
#include <vector>

#include "compiler/lineage/ir.h"

namespace pipec::codegen {

struct Target {
  std::string cpu;
  std::vector<std::string> features;  // "+avx2", "-avx512f": changes to what the name implies.
  bool with_line_tables = false;
};

Target host_target();
/// Throws CompileError if LLVM does not know the name.
Target named_target(const std::string& cpu);
/// The instruction sets that code for the target may use.
std::vector<std::string> instruction_sets(const Target& target);

/// Position-independent objects, compiled side by side, that only refer to each other and to the runtime.
std::vector<std::string> generate_objects(const ir::Module& module, const Target& target);

/// The LLVM IR as it is generated, which is the same for every CPU.
std::string generate_text(const ir::Module& module);

std::string llvm_version();

}  // namespace pipec::codegen
