#pragma once

#include "runtime/schedule/dataset.h"

namespace pipec::rt {

/// Frees all that a checkpoint was made from, with the values that it captured, if the checkpoint is complete
/// and no loss can take it away. No stage may be under way.
void cut_lineage(NodeState& checkpoint);

}  // namespace pipec::rt
