// `print` and its kin. Within `foreach`, what the tasks print comes out in the order of their partitions.
#pragma once

#include <cstdint>

#include "runtime/schedule/node.h"

namespace pipec::rt {

/// Counts the rows of a node whose tasks may print.
std::int64_t count_and_print(Node& node);

}  // namespace pipec::rt
