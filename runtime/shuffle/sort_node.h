// Nodes that order pairs by their keys, stably.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/schedule/node.h"

namespace pipec::rt {

/// `output` is the type of the pairs or of their values. `partitions` may be kAutomatic.
NodePtr sorted(const NodePtr& pairs, const Type* output, bool ascending, std::int64_t partitions, Site site);

/// Of each partition, the first `count` pairs after a sort. `count` is at least one.
NodePtr least_of_each_partition(const NodePtr& pairs, bool ascending, std::size_t count, Site site);

}  // namespace pipec::rt
