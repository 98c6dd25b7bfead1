// Where rows are in their RDD, and moving them to other partitions by that.
#pragma once

#include <cstdint>
#include <vector>

#include "runtime/schedule/node.h"

namespace pipec::rt {

/// The position of each partition's first row, and then the number of all rows.
using PartitionStarts = std::vector<std::int64_t>;

/// Collective: it counts the rows.
PartitionStarts find_partition_starts(Node& node);
PartitionStarts even_partition_starts(std::int64_t rows, std::int64_t partitions);

/// A planned node with the same rows in the same order, cut at `wanted`. It shuffles unless they are already.
NodePtr recut(const NodePtr& node, const PartitionStarts& starts, const PartitionStarts& wanted, Site site);

}  // namespace pipec::rt
