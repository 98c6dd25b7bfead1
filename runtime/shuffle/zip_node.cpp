// `zipWithIndex` and `zip`. Both count their input's rows first.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "runtime/abi/entry_points.h"
#include "runtime/memory/runs_cursor.h"
#include "runtime/memory/strided.h"
#include "runtime/shuffle/pair_batch.h"
#include "runtime/shuffle/position.h"
#include "runtime/shuffle/sink_of.h"

namespace pipec::rt {
namespace {

/// What a pair's consumer needs of one part of the pair. No row may be dropped or moved.
Demand demand_of_part(const Demand& demand, const Type* pair, std::size_t part) {
  if (demand.used_leaves.empty()) return {};
  const std::size_t first = part == 0 ? 0 : pair->parts[0]->leaves.size();
  return {.used_leaves = demand.used_leaves.substr(first, pair->parts[part]->leaves.size())};
}

/// Pairs each row with its position. A batch stays one batch, so that an error downstream can still be traced
/// to its line.
class Numberer final : public RowSink {
 public:
  Numberer(const Type* input, Word position, RowSink& sink)
      : input_(input), position_(position), sink_(sink) {}

  bool push(Batch batch) override {
    const std::size_t words = input_->words;
    made_.resize(batch.count * (words + 1));
    copy_strided({made_.data(), words + 1}, {batch.rows, words}, batch.count, words);
    number({made_.data() + words, words + 1}, batch.count);
    return sink_.push({made_.data(), batch.count});
  }

  bool takes_columns() const override { return sink_.takes_columns(); }

  bool push_columns(ColumnBatch batch) override {
    made_.resize(batch.count);
    number({made_.data(), 1}, batch.count);
    leaves_.assign(batch.leaves, batch.leaves + input_->leaves.size());
    leaves_.push_back(made_.data());
    return sink_.push_columns({leaves_.data(), batch.count});
  }

 private:
  [[gnu::always_inline]] void number(Strided<Word> positions, std::size_t count) {
    const Word first = position_;
    for (std::size_t i = 0; i < count; ++i) *positions[i] = first + i;
    position_ += count;
  }

  const Type* input_;
  Word position_;
  RowSink& sink_;
  std::vector<Word> made_;
  std::vector<const Word*> leaves_;
};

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

  bool compute(int partition, const Demand& demand, RowSink& sink, Task& task) override {
    Numberer numberer(parents[0]->row_type, starts_[partition], sink);
    return task.read(*parents[0], partition, demand_of_part(demand, row_type, 0), numberer);
  }

  Columns find_columns(int partition, Task& task) override {
    Columns columns = task.find_columns(*parents[0], partition);
    columns.emplace_back();
    return columns;
  }

 private:
  PartitionStarts starts_;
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
    task.read(*right_, partition, demand_of_part(demand, row_type, 1), writer);
    RunsCursor right_rows(writer.finish());

    const std::size_t left_words = left_->row_type->words;
    const std::size_t right_words = right_->row_type->words;
    PairBatch pairs(row_type, sink);
    SinkOf zipper([&](Batch left) {
      for (std::size_t done = 0; done < left.count;) {
        if (right_rows.available() == 0) throw JobError("the input gave other rows than were counted");
        const Batch right = right_rows.take(std::min(right_rows.available(), left.count - done));
        if (!pairs.add({left.rows + done * left_words, left_words}, {right.rows, right_words}, right.count) ||
            !pairs.flush()) {
          return false;
        }
        done += right.count;
      }
      return true;
    });
    return task.read(*left_, partition, demand_of_part(demand, row_type, 0), zipper);
  }

  Columns find_columns(int partition, Task& task) override {
    Columns columns = task.find_columns(*left_, partition);
    columns.append_range(task.find_columns(*right_, partition));
    return columns;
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
