#pragma once

#include "runtime/schedule/node.h"

namespace pipec::rt {

/// Whether the node runs generated code that prints or adds to a counter.
bool has_effects(const Node& node);

}  // namespace pipec::rt
