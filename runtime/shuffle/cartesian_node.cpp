// `cartesian`: every rank gets all rows of the smaller side, and the larger side streams past them.
#include <algorithm>
#include <memory>
#include <optional>

#include "runtime/abi/entry_points.h"
#include "runtime/memory/row_array.h"
#include "runtime/schedule/jobs.h"
#include "runtime/shuffle/pair_batch.h"
#include "runtime/shuffle/position.h"
#include "runtime/shuffle/sink_of.h"

namespace pipec::rt {
namespace {

class CartesianNode final : public Node {
 public:
  CartesianNode(const NodePtr& left, const NodePtr& right, std::int64_t partitions, Site site)
      : Node("cartesian", Type::of(Kind::kTuple, {left->row_type, right->row_type}), {left, right}, site),
        wanted_partitions_(partitions) {
    check_partition_count(partitions, site);
  }

  void plan() override {
    // Sharing the right side gives the order that users expect, so that is done unless it is costly.
    constexpr std::int64_t kCheapToShare = 1 << 14;
    const PartitionStarts left = find_partition_starts(*parents[0]);
    const PartitionStarts right = find_partition_starts(*parents[1]);
    pairs_ = double(left.back()) * double(right.back());
    streams_left_ = right.back() <= std::max(left.back(), kCheapToShare);

    const PartitionStarts& starts = streams_left_ ? left : right;
    streamed_ = recut(parents[streams_left_ ? 0 : 1], starts, result_starts(starts), site);
    partitions = streamed_->partitions;
    if (pairs_ > 0) share(*parents[streams_left_ ? 1 : 0]);
  }

  Needs needs(int partition) const override { return {.parents = {{streamed_.get(), partition}}}; }

  bool compute(int partition, const Demand& /*demand*/, RowSink& sink, Task& task) override {
    if (pairs_ == 0) return true;
    const std::size_t shared_words = shared_->type()->words;
    PairBatch pairs(row_type, sink);
    const Word* row = nullptr;
    const auto pair_with = [&](Batch others) {
      const PairBatch::Half one = {row, 0};
      const PairBatch::Half many = {others.rows, shared_words};
      return streams_left_ ? pairs.add(one, many, others.count) : pairs.add(many, one, others.count);
    };
    SinkOf pair_with_batch([&](Batch others) { return pair_with(others) && pairs.flush(); });
    BucketReader reader(*shared_, {0, 1});
    SinkOf streamer([&](Batch batch) {
      // The longer loop goes inside.
      if (few_shared_ && few_shared_->size() * few_shared_->size() <= kBatchRows) {
        return pairs.add_product(batch, few_shared_->rows(), streams_left_);
      }
      for (std::size_t i = 0; i < batch.count; ++i) {
        row = batch.rows + i * streamed_->row_type->words;
        if (!(few_shared_ ? pair_with(few_shared_->rows()) : reader.read(0, pair_with_batch))) return false;
      }
      return pairs.flush();
    });
    return task.read(*streamed_, partition, Demand(), streamer);
  }

  std::int64_t estimated_bytes() const override {
    return static_cast<std::int64_t>(std::min(pairs_ * row_type->words * sizeof(Word), 0x1p50));
  }

 private:
  PartitionStarts result_starts(const PartitionStarts& starts) const {
    constexpr double kPairsPerPartition = 1 << 20;
    constexpr double kMostPartitions = 256;
    if (wanted_partitions_ != kAutomatic) return even_partition_starts(starts.back(), wanted_partitions_);
    const auto enough = static_cast<std::int64_t>(std::min(pairs_ / kPairsPerPartition, kMostPartitions));
    return enough >= std::ssize(starts) ? even_partition_starts(starts.back(), enough) : starts;
  }

  void share(Node& side) {
    constexpr std::size_t kFewBytes = 256 << 10;
    shared_ = concatenate(gather_partitions(side));
    if (shared_->bytes({0, 1}) <= kFewBytes) shared_->read({0, 1}, few_shared_.emplace(side.row_type));
  }

  std::int64_t wanted_partitions_;
  double pairs_ = 0;
  bool streams_left_ = true;
  NodePtr streamed_;
  RunsPtr shared_;
  std::optional<RowArray> few_shared_;  // A copy that stays put, so that a batch can span many streamed rows.
};

}  // namespace

extern "C" void pipe_rdd_cartesian(Reference* result, const Type* /*left_row*/, const Type* /*right_row*/,
                                   const Reference* left, const Reference* right, std::int64_t partitions,
                                   Site site) {
  *result = make_rdd(std::make_shared<CartesianNode>(node_of(*left), node_of(*right), partitions, site));
}

}  // namespace pipec::rt
