#include "runtime/shuffle/position.h"

#include <algorithm>
#include <memory>
#include <string>
#include <utility>

#include "runtime/schedule/jobs.h"
#include "runtime/schedule/row_count.h"
#include "runtime/shuffle/routed_shuffle.h"

namespace pipec::rt {
namespace {

class RoutedNode final : public Node {
 public:
  RoutedNode(std::string label, const NodePtr& parent, const Type* kept_type, std::int64_t partitions,
             RoutedShuffle::MakeRouter make_router, Site site)
      : Node(std::move(label), kept_type, {parent}, site), make_router_(std::move(make_router)) {
    check_partition_count(partitions, site);
    wanted_partitions_ = static_cast<int>(partitions);
  }

  void plan() override {
    partitions = wanted_partitions_;
    shuffle_ = std::make_unique<RoutedShuffle>(parents[0], row_type, partitions, std::move(make_router_));
  }

  Needs needs(int /*partition*/) const override { return {.shuffles = {shuffle_.get()}}; }

  bool compute(int partition, const Demand& /*demand*/, RowSink& sink, Task& task) override {
    return shuffle_->fetch(partition, task)->read(shuffle_->buckets_of(partition), sink);
  }

 private:
  int wanted_partitions_ = 0;
  RoutedShuffle::MakeRouter make_router_;
  std::unique_ptr<RoutedShuffle> shuffle_;
};

Router by_position(std::int64_t position, const PartitionStarts& wanted) {
  return [position, &wanted](Batch rows, std::uint32_t* buckets) mutable {
    for (std::size_t done = 0; done < rows.count;) {
      const auto next_start = std::upper_bound(wanted.begin(), wanted.end(), position);
      if (next_start == wanted.end()) throw JobError("the input gave more rows than when they were counted");
      const auto count = std::min<std::int64_t>(*next_start - position, std::int64_t(rows.count - done));
      std::fill_n(buckets + done, count, next_start - wanted.begin() - 1);
      done += count;
      position += count;
    }
  };
}

Router in_turn(std::uint32_t next, std::uint32_t partitions) {
  return [=](Batch rows, std::uint32_t* buckets) mutable {
    for (std::size_t i = 0; i < rows.count; ++i) {
      buckets[i] = next;
      next = next + 1 == partitions ? 0 : next + 1;
    }
  };
}

Router by_first_word(std::size_t row_words, std::int64_t partitions) {
  return [=](Batch rows, std::uint32_t* buckets) {
    for (std::size_t i = 0; i < rows.count; ++i) {
      const std::int64_t remainder = static_cast<std::int64_t>(rows.rows[i * row_words]) % partitions;
      buckets[i] = static_cast<std::uint32_t>(remainder < 0 ? remainder + partitions : remainder);
    }
  };
}

}  // namespace

PartitionStarts find_partition_starts(Node& node) {
  PartitionStarts starts = {0};
  for (const std::int64_t rows : count_each_partition(node, /*order_matters=*/true)) {
    starts.push_back(starts.back() + rows);
  }
  return starts;
}

PartitionStarts even_partition_starts(std::int64_t rows, std::int64_t partitions) {
  PartitionStarts starts;
  for (__int128 i = 0; i <= partitions; ++i)
    starts.push_back(static_cast<std::int64_t>(i * rows / partitions));
  return starts;
}

NodePtr recut(const NodePtr& node, const PartitionStarts& starts, const PartitionStarts& wanted, Site site) {
  if (starts == wanted) return node;
  const auto make_router = [starts, wanted](int first_input) {
    return by_position(starts[first_input], wanted);
  };
  NodePtr moved =
      std::make_shared<RoutedNode>("recut", node, node->row_type, wanted.size() - 1, make_router, site);
  ensure_planned(*moved);
  return moved;
}

extern "C" {

void pipe_rdd_repartition(Reference* result, const Type* row, const Reference* rows, std::int64_t partitions,
                          Site site) {
  // Map tasks start at evenly spread partitions, so that their odd rows do not pile up in the first.
  const auto make_router = [partitions, input = node_of(*rows).get()](int first_input) {
    return in_turn(first_input * partitions / input->partitions, partitions);
  };
  *result = make_rdd(
      std::make_shared<RoutedNode>("repartition", node_of(*rows), row, partitions, make_router, site));
}

void pipe_rdd_place(Reference* result, const Type* value, const Reference* rows, std::int64_t partitions,
                    Site site) {
  const auto make_router = [=](int) { return by_first_word(1 + value->words, partitions); };
  *result = make_rdd(
      std::make_shared<RoutedNode>("partitionBy", node_of(*rows), value, partitions, make_router, site));
}

}  // extern "C"

}  // namespace pipec::rt
