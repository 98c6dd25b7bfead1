// Copies what is stored to further ranks, and enters the copies in the directory. These functions may throw
// RoundFailed, and then change nothing.
#pragma once

#include <optional>
#include <vector>

#include "runtime/schedule/dataset.h"

namespace pipec::rt {

/// A partition of a node or of a shuffle that a rank needs and lacks.
struct Delivery {
  Dataset* dataset;
  int partition;
  int rank;
  std::optional<int> sole_reader;  // Its place among the stage's tasks.
};

void deliver(std::vector<Delivery> deliveries);

/// Makes a dataset durable. Each Block of a node gets a second holder. A shuffle is left alone unless all its
/// partitions have been delivered: what crossed between ranks is then on both, and only the rest is copied.
void replicate(Dataset& dataset);

}  // namespace pipec::rt
