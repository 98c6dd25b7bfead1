// Decides what is copied to a second rank: what the program asks for, and enough of a chain of stages that
// neither what is kept for recovery nor the time to recover grows with it. Without fault tolerance, nothing.
#pragma once

#include <vector>

#include "runtime/schedule/placement.h"

namespace pipec::rt {

/// Before a stage would have a large shuffle copied, this looks for a node on the way from it that is likely
/// to be smaller, and gives that a stage of its own, to be copied instead. If it finds one, it gives true and
/// the placement is void.
bool mark_waypoints(Stage& stage, const Placement& placement);

/// What to `replicate` once the stage's rows are delivered, so that what came before can be freed.
std::vector<Dataset*> inputs_to_copy(Stage& stage, const Placement& placement);

/// Once a stage has run. May throw RoundFailed.
void secure_outputs(Dataset& target, const Placement& placement);

}  // namespace pipec::rt
