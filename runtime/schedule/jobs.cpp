#include "runtime/schedule/jobs.h"

#include <algorithm>

#include "runtime/cluster/cluster.h"
#include "runtime/cluster/kill_points.h"
#include "runtime/schedule/execution.h"
#include "runtime/schedule/results.h"
#include "runtime/schedule/scheduler.h"

namespace pipec::rt {
namespace {

class MaterializedNode final : public Node {
 public:
  explicit MaterializedNode(const NodePtr& parent) : Node("keep", parent->row_type, {parent}, parent->site) {
    state->storage = Storage::kMemoryAndDisk;
  }

  void plan() override {
    partitions = parents[0]->partitions;
    hash_partitioned = parents[0]->hash_partitioned;
  }

  Needs needs(int partition) const override { return {.parents = {{parents[0].get(), partition}}}; }

  bool compute(int partition, const Demand& demand, RowSink& sink, Task& task) override {
    return task.read(*parents[0], partition, demand, sink);
  }

  Columns find_columns(int partition, Task& task) override {
    return task.find_columns(*parents[0], partition);
  }
};

/// Refuses to collect what could never fit, before it has filled the spill disk.
class SizeGuard final : public RowSink {
 public:
  SizeGuard(const Type* type, RowSink& sink, std::atomic<std::size_t>& total_bytes)
      : row_bytes_(std::max(type->words, 1) * sizeof(Word)), sink_(sink), total_bytes_(total_bytes) {}

  bool push(Batch batch) override {
    check_result_fits(total_bytes_ += batch.count * row_bytes_);
    return sink_.push(batch);
  }

 private:
  std::size_t row_bytes_;
  RowSink& sink_;
  std::atomic<std::size_t>& total_bytes_;
};

using Measure = std::size_t (Runs::*)(BucketRange) const;

/// The size of each partition in the Blocks that this rank answers for.
std::vector<std::int64_t> own_sizes(const ShuffleState& state, Measure size_of) {
  const Shuffle& shuffle = state.shuffle;
  std::vector<std::int64_t> sizes(shuffle.partitions);
  for (const Block& block : state.blocks) {
    if (block.holders.front() != this_rank()) continue;
    for (const RunsPtr& runs : block.local) {
      for (std::uint32_t bucket = runs->next_filled_bucket(0); bucket < runs->bucket_count();) {
        const auto partition = static_cast<int>(bucket / shuffle.buckets_per_partition);
        sizes[partition] += static_cast<std::int64_t>((*runs.*size_of)(shuffle.buckets_of(partition)));
        bucket = runs->next_filled_bucket(shuffle.buckets_of(partition).end);
      }
    }
  }
  return sizes;
}

std::vector<std::int64_t> measure(const Shuffle& shuffle, Measure size_of) {
  ShuffleState& state = ShuffleState::of(shuffle);
  while (true) {
    MapStage stage(state);
    scheduler().run(stage);
    const std::size_t ranks = cluster().living().size();
    const auto all = cluster().all_gather(WireWriter().numbers(own_sizes(state, size_of)).take());
    if (cluster().living().size() < ranks) continue;

    std::vector<std::int64_t> total(shuffle.partitions);
    for (const int rank : cluster().living()) {
      const auto part = WireReader(*all[rank]).numbers<std::int64_t>();
      std::ranges::transform(total, part, total.begin(), std::plus());
    }
    return total;
  }
}

}  // namespace

void ensure_planned(Node& node) {
  scheduler().plan(node);
}

std::vector<std::string> summarize_partitions(Node& node, const std::string& label,
                                              const std::function<std::string(int, Task&)>& work) {
  std::vector<std::string> summaries;
  run_on_all_partitions(
      node, label, nullptr,
      [&](int partition, Task& task, RowSink* /*rows*/) { return work(partition, task); },
      [&](ResultStage::Result& result) { summaries.push_back(std::move(result.summary)); });
  return summaries;
}

std::vector<RunsPtr> gather_partitions(Node& node) {
  std::atomic<std::size_t> total_bytes = 0;
  const auto work = [&](int partition, Task& task, RowSink* rows) {
    SizeGuard guard(node.row_type, *rows, total_bytes);
    task.read(node, partition, Demand(), guard);
    return std::string();
  };
  std::vector<RunsPtr> partitions;
  run_on_all_partitions(node, "collect", node.row_type, work,
                        [&](ResultStage::Result& result) { partitions.push_back(std::move(result.rows)); });
  return partitions;
}

NodePtr materialized(NodePtr node) {
  if (node->state->storage != Storage::kNone) return node;
  NodePtr kept = std::make_shared<MaterializedNode>(node);
  if (node->state->planned) ensure_planned(*kept);
  return kept;
}

std::vector<std::int64_t> measure_shuffle(const Shuffle& shuffle) {
  return measure(shuffle, &Runs::bytes);
}

std::vector<std::int64_t> measure_shuffle_rows(const Shuffle& shuffle) {
  return measure(shuffle, &Runs::rows);
}

std::string decide(const std::function<std::string(bool)>& look) {
  for (bool repeated = false;; repeated = true) {
    const int leader = cluster().living().front();
    WireWriter mine;
    if (cluster().is_leader()) {
      try {
        kill_point("look");
        const std::string answer = look(repeated);
        kill_point("looked");
        mine.number(1).text(answer);
      } catch (...) {
        mine.number(0).error(current_error());
      }
    }
    const auto all = cluster().all_gather(mine.take());
    if (!all[leader]) continue;
    WireReader outcome(*all[leader]);
    if (outcome.number<bool>()) return std::string(outcome.text());
    throw outcome.error();
  }
}

void print_notice(const std::string& text) {
  cluster().print(Stream::kError, text);
}

int rank_count() {
  return cluster().size();
}

int this_rank() {
  return cluster().rank();
}

}  // namespace pipec::rt
