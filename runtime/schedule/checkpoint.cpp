#include "runtime/schedule/checkpoint.h"

#include "runtime/cluster/cluster.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt {

void cut_lineage(NodeState& checkpoint) {
  if (!checkpoint.can_be_cut || !checkpoint.is_complete() || cluster().can_recover()) return;
  checkpoint.forget_sources();
  checkpoint.is_cut = true;
}

// A node may hold its ancestors in ways of its own, so the RDD moves to a new one, which has only `parents`.
extern "C" void pipe_rdd_checkpoint(const Type* /*row*/, const Reference* rows, Site /*site*/) {
  NodeState& marked = *node_of(*rows)->state;
  if (marked.checkpointed) return;
  if (node_of(*rows).use_count() == 1 && marked.blocks.empty()) {
    marked.set_storage(Storage::kNone, /*copied=*/false);
    rebind_rdd(*rows, materialized(node_of(*rows)));
    node_of(*rows)->state->can_be_cut = true;
  }
  NodeState& checkpoint = *node_of(*rows)->state;
  checkpoint.set_storage(Storage::kMemoryAndDisk, /*copied=*/true);
  checkpoint.checkpointed = true;
}

}  // namespace pipec::rt
