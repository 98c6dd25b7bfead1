#include "runtime/shuffle/sort_node.h"

#include <algorithm>
#include <memory>
#include <optional>
#include <utility>

#include "runtime/abi/entry_points.h"
#include "runtime/schedule/jobs.h"
#include "runtime/schedule/outside_rows.h"
#include "runtime/shuffle/keyed_node.h"
#include "runtime/shuffle/least_rows.h"
#include "runtime/shuffle/presorted_input.h"
#include "runtime/shuffle/routed_shuffle.h"
#include "runtime/shuffle/sort_buckets.h"
#include "runtime/shuffle/sort_ranges.h"

namespace pipec::rt {
namespace {

/// A stable sample sort: rows go to ranges of keys, and each range is sorted where it arrives.
class SortNode final : public Node {
 public:
  SortNode(const NodePtr& pairs, const Type* output, bool ascending, std::int64_t partitions, Site site)
      : Node("sort", output, {pairs}, site),
        order_(pairs->row_type->parts[0], ascending),
        wanted_partitions_(partitions) {
    check_partition_count(partitions, site);
  }

  /// A small input is kept, so that it is computed once. A large one is not worth a copy, and as a rule not a
  /// second pass: a sample of its first rows is trusted unless the shuffle proves it wrong.
  void plan() override {
    constexpr std::int64_t kLargeInput = 8 << 20;
    NodePtr input = parents[0];
    const std::size_t size = sample_size();
    if (likely_bytes(*input) < kLargeInput || !SortSample::first_rows_are_few(*input, order_, size)) {
      input = materialized(input);
    } else if (const std::optional<SortSample> sample = SortSample::of_first_rows(*input, order_, size)) {
      plan_shuffle(input, *sample);
      if (ranges_->foretold(measure_shuffle_rows(*shuffle_))) return;
      shuffle_.reset();
    }
    const SortSample sample = SortSample::of_all_rows(*input, order_, size);
    if (wanted_partitions_ == kAutomatic && sample.bytes() >= kLargeInput && sample.is_presorted() &&
        !stems_from_outside(*input)) {
      partitions = presorted_.emplace(input, order_, sample.ends()).partitions();
    } else {
      plan_shuffle(input, sample);
    }
  }

  Needs needs(int partition) const override {
    return presorted_ ? presorted_->needs(partition) : Needs{.shuffles = {shuffle_.get()}};
  }

  bool compute(int partition, const Demand& /*demand*/, RowSink& sink, Task& task) override {
    const Type* pair = parents[0]->row_type;
    SortOutput output(pair, row_type, sink);
    if (presorted_) return presorted_->read(partition, task, output);
    return BucketSorter(pair, order_, output)
        .sort(*shuffle_->fetch(partition, task), shuffle_->buckets_of(partition));
  }

 private:
  std::size_t sample_size() const {
    constexpr std::int64_t kBytesPerKey = 16 << 10;
    constexpr std::int64_t kKeysPerPartition = 256;
    const std::int64_t for_buckets =
        std::clamp<std::int64_t>(likely_bytes(*parents[0]) / kBytesPerKey, 8192, 65536);
    const std::int64_t for_partitions = std::max<std::int64_t>(wanted_partitions_, 1) * kKeysPerPartition;
    return std::clamp<std::int64_t>(for_partitions, for_buckets, 1 << 20);
  }

  void plan_shuffle(const NodePtr& input, const SortSample& sample) {
    ranges_.emplace(sample, order_, wanted_partitions_);
    partitions = ranges_->partitions();
    const Router router = [this, words = input->row_type->words](Batch rows, std::uint32_t* buckets) {
      ranges_->route(rows, words, buckets);
    };
    shuffle_ =
        std::make_unique<RoutedShuffle>(input, input->row_type, partitions, [=](int) { return router; });
    shuffle_->buckets_per_partition = ranges_->buckets_per_partition();
  }

  KeyOrder order_;
  std::int64_t wanted_partitions_;
  std::optional<PresortedInput> presorted_;
  std::optional<SortRanges> ranges_;
  std::unique_ptr<RoutedShuffle> shuffle_;
};

class SortWithinNode final : public Node {
 public:
  SortWithinNode(const NodePtr& pairs, Site site)
      : Node("sortWithinPartitions", pairs->row_type->parts[1], {pairs}, site) {}

  void plan() override { partitions = parents[0]->partitions; }

  Needs needs(int partition) const override { return {.parents = {{parents[0].get(), partition}}}; }

  bool compute(int partition, const Demand& /*demand*/, RowSink& sink, Task& task) override {
    const Type* pair = parents[0]->row_type;
    RunsWriter writer(pair);
    task.read(*parents[0], partition, Demand(), writer);
    SortOutput output(pair, row_type, sink);
    return BucketSorter(pair, KeyOrder(pair->parts[0], true), output).sort(*writer.finish(), {0, 1});
  }
};

class LeastRowsNode final : public Node {
 public:
  LeastRowsNode(const NodePtr& pairs, bool ascending, std::size_t count, Site site)
      : Node("least", pairs->row_type, {pairs}, site), order_(row_type->parts[0], ascending), count_(count) {}

  void plan() override { partitions = parents[0]->partitions; }

  Needs needs(int partition) const override { return {.parents = {{parents[0].get(), partition}}}; }

  bool compute(int partition, const Demand& /*demand*/, RowSink& sink, Task& task) override {
    LeastRows least(row_type, order_, count_);
    task.read(*parents[0], partition, Demand(), least);
    const Batch rows = least.finish();
    return rows.count == 0 || sink.push(rows);
  }

  /// So small that the sort keeps these rows, and never computes them twice.
  std::int64_t estimated_bytes() const override { return 0; }

 private:
  KeyOrder order_;
  std::size_t count_;
};

}  // namespace

NodePtr sorted(const NodePtr& pairs, const Type* output, bool ascending, std::int64_t partitions, Site site) {
  return std::make_shared<SortNode>(pairs, output, ascending, partitions, site);
}

NodePtr least_of_each_partition(const NodePtr& pairs, bool ascending, std::size_t count, Site site) {
  return std::make_shared<LeastRowsNode>(pairs, ascending, count, site);
}

extern "C" {

void pipe_rdd_sort(Reference* result, const Type* /*key*/, const Type* value, const Reference* rows,
                   std::int64_t ascending, std::int64_t partitions, Site site) {
  *result = make_rdd(sorted(node_of(*rows), value, ascending != 0, partitions, site));
}

void pipe_rdd_sort_pairs(Reference* result, const Type* /*key*/, const Type* /*value*/, const Reference* rows,
                         std::int64_t ascending, std::int64_t partitions, Site site) {
  const NodePtr& pairs = node_of(*rows);
  *result = make_rdd(sorted(pairs, pairs->row_type, ascending != 0, partitions, site));
}

/// A sort of which only the first `count` rows will be read. `output` is the value's type or the pair's.
void pipe_rdd_sort_first(Reference* result, const Type* /*key*/, const Type* output, const Reference* rows,
                         std::int64_t ascending, std::int64_t partitions, std::int64_t count, Site site) {
  constexpr std::int64_t kFewRows = 20'000;
  NodePtr pairs = node_of(*rows);
  if (count <= kFewRows)
    pairs = least_of_each_partition(pairs, ascending != 0, std::max<std::int64_t>(count, 1), site);
  *result = make_rdd(sorted(pairs, output, ascending != 0, partitions, site));
}

void pipe_rdd_sort_within(Reference* result, const Type* /*key*/, const Type* /*value*/,
                          const Reference* rows, Site site) {
  *result = make_rdd(std::make_shared<SortWithinNode>(node_of(*rows), site));
}

}  // extern "C"

}  // namespace pipec::rt
