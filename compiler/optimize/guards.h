// Recognising the filters in a row loop.
#pragma once

#include <optional>

#include "compiler/lineage/ir.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {

/// The `if` of a region of the transform's step whose first branch holds all that the region emits, keeps or
/// may fail in. A row that does not pass it might as well not come.
const Instruction* only_guard(const Module& module, const Instruction& transform, const Region& region);

/// The part of the step that its guards leave: all of it, if it has none.
const Region& guarded_region(const Module& module, const Instruction& transform);

/// Whether a register that the step reads is the same for all rows. `usage` is the step's.
bool is_captured(const Instruction& transform, const Usage& usage, Reg reg);

/// `first && second` is `if first { ...; result = second } else { result = false }`.
struct Conjunction {
  Reg result;
  Reg first;
  Reg second;
};
std::optional<Conjunction> as_conjunction(const Instruction& instruction, const Usage& usage);

/// Bools that are all true for any row that passes the step's guards. A conjunction stands as its parts.
Regs required_tests(const Module& module, const Instruction& transform, const Usage& usage);

/// The kSelect that a scalar amounts to, if the two branches of one `if` of the region assign it, and nothing
/// else does.
std::optional<Instruction> as_selection(const Module& module, const Region& region, Reg reg,
                                        const Usage& usage);

}  // namespace pipec::ir
