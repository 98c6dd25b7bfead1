// How a row loop reads its batch.
#pragma once

#include "compiler/lineage/builder.h"

namespace pipec::ir {

/// Where the leaves of a transform's input lie.
class BatchInput {
 public:
  BatchInput(Builder& builder, const Instruction& transform, Reg address);

  Reg load(Builder& builder, std::size_t leaf, Reg index) const;

 private:
  const rt::Type* type_;
  Reg rows_;
  Regs columns_;
};

/// Replaces the parameters of a step with loads, each within the innermost branch that holds all its uses. A
/// row that is turned away then costs no more of memory than what was tested.
void load_parameters_late(Module& module, Region& step, const BatchInput& input, Reg index);

}  // namespace pipec::ir
