// Hot keys make some partitions of a join far larger than the rest. Several tasks share such a partition:
// each builds all of its light side, and streams a share of the heavy one past that.
#pragma once

#include <map>

#include "runtime/shuffle/join_prober.h"
#include "runtime/shuffle/pair_shuffle.h"

namespace pipec::rt {

struct JoinShare {
  int partition;  // Of the shuffles, and of these nodes.
  int built_side;
  NodePtr built;
  NodePtr streamed;
};

/// By partition of the join. The first share of a partition has its number, and the others come after all
/// those of the shuffles. It is collective, and runs the map side of both shuffles.
std::map<int, JoinShare> share_hot_partitions(const PairShuffle& left, const PairShuffle& right,
                                              const JoinShape& shape, Site site);

}  // namespace pipec::rt
