// `union` and `coalesce`, which regroup whole partitions.
#include <algorithm>

#include "runtime/schedule/cached_rows.h"
#include "runtime/schedule/dataset.h"
#include "runtime/schedule/node.h"

namespace pipec::rt {
namespace {

class UnionNode final : public Node {
 public:
  UnionNode(const NodePtr& first, const NodePtr& second, Site site)
      : Node("union", first->row_type, {first, second}, site) {}

  void plan() override {
    partitions = parents[0]->partitions + parents[1]->partitions;
    if (partitions <= kMaxPartitions) return;
    JobError error("this union has " + std::to_string(partitions) + " partitions, and the limit is " +
                   std::to_string(kMaxPartitions));
    error.notes.emplace_back("hint: `coalesce` its inputs");
    throw error;
  }

  Needs needs(int partition) const override {
    if (flattened_at_ != storage_epoch()) flatten();
    return {.parents = {origin_of(partition)}};
  }

  bool compute(int partition, const Demand& demand, RowSink& sink, Task& task) override {
    const Needs::Partition origin = origin_of(partition);
    return task.read(*origin.node, origin.partition, demand, sink);
  }

  Columns find_columns(int partition, Task& task) override {
    const Needs::Partition origin = origin_of(partition);
    return task.find_columns(*origin.node, origin.partition);
  }

 private:
  struct Part {
    int first_partition;
    Node* node;
  };

  /// Looks through the unions beneath, so that a partition costs the same however many a loop has stacked.
  void flatten() const {
    parts_.clear();
    int first_partition = 0;
    std::vector<Node*> open{parents[1].get(), parents[0].get()};
    while (!open.empty()) {
      Node* node = open.back();
      open.pop_back();
      if (node->partitions == 0) continue;
      if (dynamic_cast<UnionNode*>(node) != nullptr && !node->state->is_kept()) {
        open.insert(open.end(), {node->parents[1].get(), node->parents[0].get()});
      } else {
        parts_.push_back({first_partition, node});
        first_partition += node->partitions;
      }
    }
    flattened_at_ = storage_epoch();
  }

  Needs::Partition origin_of(int partition) const {
    const Part& part = *std::prev(std::ranges::upper_bound(parts_, partition, {}, &Part::first_partition));
    return {part.node, partition - part.first_partition};
  }

  mutable std::vector<Part> parts_;
  mutable std::int64_t flattened_at_ = -1;
};

class CoalesceNode final : public Node {
 public:
  CoalesceNode(const NodePtr& parent, std::int64_t most, Site site)
      : Node("coalesce", parent->row_type, {parent}, site), most_(most) {}

  void plan() override {
    partitions = static_cast<int>(std::min<std::int64_t>(most_, parents[0]->partitions));
  }

  Needs needs(int partition) const override {
    Needs needs;
    for (int input = first_input(partition); input < first_input(partition + 1); ++input) {
      needs.parents.push_back({parents[0].get(), input});
    }
    return needs;
  }

  bool compute(int partition, const Demand& demand, RowSink& sink, Task& task) override {
    for (int input = first_input(partition); input < first_input(partition + 1); ++input) {
      if (!task.read(*parents[0], input, demand, sink)) return false;
    }
    return true;
  }

  Columns find_columns(int partition, Task& task) override {
    std::vector<Columns> inputs;
    for (int input = first_input(partition); input < first_input(partition + 1); ++input) {
      inputs.push_back(task.find_columns(*parents[0], input));
    }
    Columns columns(row_type->leaves.size());
    for (std::size_t leaf = 0; leaf < columns.size(); ++leaf) {
      std::vector<RunsPtr> parts;
      for (const Columns& input : inputs) parts.push_back(input[leaf]);
      if (is_whole(parts)) columns[leaf] = concatenate(parts);
    }
    return columns;
  }

 private:
  int first_input(int partition) const {
    return static_cast<int>(std::int64_t{partition} * parents[0]->partitions / partitions);
  }

  std::int64_t most_;
};

}  // namespace

extern "C" {

void pipe_rdd_union(Reference* result, const Type* /*row*/, const Reference* first, const Reference* second,
                    Site site) {
  *result = make_rdd(std::make_shared<UnionNode>(node_of(*first), node_of(*second), site));
}

void pipe_rdd_coalesce(Reference* result, const Type* /*row*/, const Reference* rows, std::int64_t partitions,
                       Site site) {
  check_partition_count(std::clamp<std::int64_t>(partitions, INT64_MIN + 1, kMaxPartitions), site);
  *result = make_rdd(std::make_shared<CoalesceNode>(node_of(*rows), partitions, site));
}

}  // extern "C"

}  // namespace pipec::rt
