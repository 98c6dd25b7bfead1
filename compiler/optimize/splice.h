// Putting a consumer's code where a producer emits: the step that both kinds of fusion share.
#pragma once

#include "compiler/lineage/ir.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {

/// Whether the copies of `consumer` that `splice` would make are few enough.
bool is_worth_splicing(const Region& producer, Label label, const Region& consumer);

/// Replaces each kEmit of `label` with the consumer, whose parameters take the values emitted. Each further
/// copy of it gets its own registers, but for those that `is_shared` with the code around it.
void splice(Module& module, Region& producer, Label label, Region consumer,
            const std::function<bool(Reg)>& is_shared);

/// Whether a generator reads from a `var` that changes between it and the position `later`. Running it only
/// then would keep the old value alive, so that the change would have to copy all of it.
bool would_read_old_value(const Module& module, const Usage& usage, const Instruction& generate,
                          Usage::Position later);

}  // namespace pipec::ir
