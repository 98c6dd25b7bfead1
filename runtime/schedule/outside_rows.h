#pragma once

#include "runtime/schedule/node.h"

namespace pipec::rt {

/// Marks a Node whose rows a database or another program gives, so that they may come in another order when
/// they are computed again.
struct OutsideRows {};

/// Whether the node or any that it is made from has that mark.
bool stems_from_outside(const Node& node);

}  // namespace pipec::rt
