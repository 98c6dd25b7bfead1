// Copies what is stored to further ranks, and enters the copies in the directory. Both functions may throw
// RoundFailed, and then change nothing.
#pragma once

#include <vector>

#include "runtime/schedule/dataset.h"

namespace pipec::rt {

/// A partition of a node or of a complete shuffle that a rank needs and lacks.
struct Delivery {
  Dataset* dataset;
  int partition;
  int rank;
};

void deliver(std::vector<Delivery> deliveries);

/// Gives each Block that has one holder a second.
void replicate(Dataset& dataset);

}  // namespace pipec::rt
