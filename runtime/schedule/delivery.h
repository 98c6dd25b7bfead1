// Copies what is stored to further ranks, and enters the copies in the directory. These functions may throw
// RoundFailed, and then change nothing.
#pragma once

#include <vector>

#include "runtime/schedule/dataset.h"

namespace pipec::rt {

/// A partition of a node or of a shuffle that a rank needs and lacks.
struct Delivery {
  Dataset* dataset;
  int partition;
  int rank;
};

void deliver(std::vector<Delivery> deliveries);

/// Gives each Block that has one holder a second.
void replicate(NodeState& node);

/// Makes a shuffle durable, if all its partitions have been delivered. What crossed between ranks is on both
/// already, so only what a rank sent to itself is copied.
void replicate(ShuffleState& shuffle);

}  // namespace pipec::rt
