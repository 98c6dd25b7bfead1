// Which registers own the References that they hold, and which instructions take that ownership.
#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "compiler/lineage/ir.h"

namespace pipec::ir {

class Ownership {
 public:
  explicit Ownership(Module& module);

  /// For each operand, whether the instruction takes it over.
  std::vector<bool> consumed_operands(const Instruction& instruction) const;
  bool owns(Reg reg) const { return module_.is_reference(reg) && !borrowed_.contains(reg); }
  /// The register whose value must live while this one is used: itself, or the owner that it borrows from.
  std::optional<Reg> keeper_of(Reg reg) const;

 private:
  bool find_owned_parameters(const Function& function);
  void find_borrowed_loads(Function& function);

  const Module& module_;
  /// With their owners. Parameters, constants, and the rows and captures of a kernel have none to mind.
  std::unordered_map<Reg, std::optional<Reg>> borrowed_;
};

}  // namespace pipec::ir
