// Recognising the filters in a row loop.
#pragma once

#include <optional>

#include "compiler/lineage/ir.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {

/// The `if` of a region of the transform's step whose first branch holds all that the region emits, keeps or
/// may fail in. A row that does not pass it might as well not come.
const Instruction* only_guard(const Module& module, const Instruction& transform, const Region& region);

/// `first && second` is `if first { ...; result = second } else { result = false }`.
struct Conjunction {
  Reg result;
  Reg first;
  Reg second;
};
std::optional<Conjunction> as_conjunction(const Instruction& instruction, const Usage& usage);

}  // namespace pipec::ir
