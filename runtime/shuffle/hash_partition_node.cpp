// `partitionBy(n)`.
#include "runtime/shuffle/pair_shuffle.h"

namespace pipec::rt {
namespace {

class HashPartitionNode final : public KeyedNode {
 public:
  using KeyedNode::KeyedNode;

  void plan() override {
    plan_layout();
    layout_.buckets = 1;  // So the rows of a partition keep their order.
    shuffle_ = PairShuffle::of(parents[0], layout_, {});
  }

  Needs needs(int partition) const override {
    Needs needs;
    shuffle_->add_needs(partition, needs);
    return needs;
  }

  bool compute(int partition, const Demand& demand, RowSink& sink, Task& task) override {
    if (!shuffle_->moves_rows()) return task.read(*parents[0], partition, demand, sink);
    return shuffle_->read(partition, task, sink);
  }

 private:
  std::shared_ptr<PairShuffle> shuffle_;
};

}  // namespace

extern "C" void pipe_rdd_hash_partition(Reference* result, const Type* /*key*/, const Type* /*value*/,
                                        const Reference* rows, std::int64_t partitions, Site site) {
  const NodePtr& pairs = node_of(*rows);
  *result = make_rdd(std::make_shared<HashPartitionNode>("partitionBy", pairs->row_type, std::vector{pairs},
                                                         partitions, site));
}

}  // namespace pipec::rt
