// `zipWithIndex` and `zip`. Both count their input's rows first.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "runtime/abi/entry_points.h"
#include "runtime/memory/row_array.h"
#include "runtime/shuffle/pair_batch.h"
#include "runtime/shuffle/position.h"
#include "runtime/shuffle/sink_of.h"

namespace pipec::rt {
namespace {

/// What a pair's consumer needs of the pair's first part. No row may be dropped or moved.
Demand demand_of_left(const Demand& demand, const Type* left) {
  return {.used_leaves = demand.used_leaves.substr(0, left->leaves.size())};
}

class NumberingNode final : public Node {
 public:
  NumberingNode(const NodePtr& parent, Site site)
      : Node("zipWithIndex", Type::of(Kind::kTuple, {parent->row_type, Type::of(Kind::kInt)}), {parent},
             site) {}

  void plan() override {
    partitions = parents[0]->partitions;
    starts_ = partitions == 1 ? PartitionStarts{0} : find_partition_starts(*parents[0]);
  }

  Needs needs(int partition) const override { return {.parents = {{parents[0].get(), partition}}}; }

  /// Each batch stays one batch, so that an error downstream can still be traced to its line.
  bool compute(int partition, const Demand& demand, RowSink& sink, Task& task) override {
    const std::size_t words = parents[0]->row_type->words;
    std::vector<Word> pairs;
    Word position = starts_[partition];
    SinkOf numberer([&](Batch batch) {
      pairs.resize(batch.count * (words + 1));
      gather_words(pairs.data(), words + 1, batch.count, words,
                   [=](std::size_t i) { return batch.rows + i * words; });
      for (std::size_t i = 0; i < batch.count; ++i) pairs[i * (words + 1) + words] = position + i;
      position += batch.count;
      return sink.push({pairs.data(), batch.count});
    });
    return task.read(*parents[0], partition, demand_of_left(demand, parents[0]->row_type), numberer);
  }

 private:
  PartitionStarts starts_;
};

/// Hands out the rows of a Runs of one bucket on request, holding one page at a time.
class RowCursor {
 public:
  explicit RowCursor(RunsPtr runs) : runs_(std::move(runs)), rows_(runs_->type()) {}

  /// At least one row. They stay valid until the next call.
  Batch take(std::size_t most) {
    if (next_row_ == rows_.size()) {
      if (next_page_ == runs_->pages().size()) throw JobError("the input gave other rows than were counted");
      rows_.clear();
      Runs(runs_->type(), 1, {runs_->pages()[next_page_++]}).read({0, 1}, rows_);
      next_row_ = 0;
    }
    const Batch taken = {rows_.row(next_row_), std::min(most, rows_.size() - next_row_)};
    next_row_ += taken.count;
    return taken;
  }

 private:
  RunsPtr runs_;
  RowArray rows_;
  std::size_t next_page_ = 0;
  std::size_t next_row_ = 0;
};

/// A side is shuffled only if its partitions do not start at the same rows as the result's.
class ZipNode final : public Node {
 public:
  ZipNode(const NodePtr& left, const NodePtr& right, std::int64_t partitions, Site site)
      : Node("zip", Type::of(Kind::kTuple, {left->row_type, right->row_type}), {left, right}, site),
        wanted_partitions_(partitions) {
    check_partition_count(partitions, site);
  }

  void plan() override {
    const PartitionStarts left = find_partition_starts(*parents[0]);
    const PartitionStarts right = find_partition_starts(*parents[1]);
    if (left.back() != right.back()) {
      throw JobError(fmt::format("`zip` needs equal numbers of rows, but these RDDs have {} and {}",
                                 left.back(), right.back()),
                     site);
    }
    const PartitionStarts starts = wanted_partitions_ != kAutomatic
                                       ? even_partition_starts(left.back(), wanted_partitions_)
                                   : left.size() >= right.size() ? left
                                                                 : right;
    partitions = static_cast<int>(starts.size() - 1);
    left_ = recut(parents[0], left, starts, site);
    right_ = recut(parents[1], right, starts, site);
  }

  Needs needs(int partition) const override {
    return {.parents = {{left_.get(), partition}, {right_.get(), partition}}};
  }

  bool compute(int partition, const Demand& demand, RowSink& sink, Task& task) override {
    RunsWriter writer(right_->row_type);
    task.read(*right_, partition, Demand(), writer);
    RowCursor right_rows(writer.finish());

    const std::size_t left_words = left_->row_type->words;
    const std::size_t right_words = right_->row_type->words;
    PairBatch pairs(row_type, sink);
    SinkOf zipper([&](Batch left) {
      for (std::size_t done = 0; done < left.count;) {
        const Batch right = right_rows.take(left.count - done);
        if (!pairs.add({left.rows + done * left_words, left_words}, {right.rows, right_words}, right.count) ||
            !pairs.flush()) {
          return false;
        }
        done += right.count;
      }
      return true;
    });
    return task.read(*left_, partition, demand_of_left(demand, left_->row_type), zipper);
  }

 private:
  std::int64_t wanted_partitions_;
  NodePtr left_;
  NodePtr right_;
};

}  // namespace

extern "C" {

void pipe_rdd_zip_with_index(Reference* result, const Type* /*row*/, const Reference* rows, Site site) {
  *result = make_rdd(std::make_shared<NumberingNode>(node_of(*rows), site));
}

void pipe_rdd_zip(Reference* result, const Type* /*left_row*/, const Type* /*right_row*/,
                  const Reference* left, const Reference* right, std::int64_t partitions, Site site) {
  *result = make_rdd(std::make_shared<ZipNode>(node_of(*left), node_of(*right), partitions, site));
}

}  // extern "C"

}  // namespace pipec::rt
