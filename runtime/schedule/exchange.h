// Moves stored rows between ranks, all to all, in rounds of bounded size.
#pragma once

#include <vector>

#include "runtime/schedule/node.h"

namespace pipec::rt {

struct Transfer {
  int from;
  int to;
  const MapOutput* source;                            // Read on `from`.
  MapOutput* destination;                             // Written on `to`.
  const std::vector<BucketRange>* buckets = nullptr;  // All, if null.
};

/// Every rank must give the same list. If it throws RoundFailed, no destination is to be used. A transfer
/// within a rank shares the pages.
void run_transfers(const std::vector<Transfer>& transfers);

}  // namespace pipec::rt
