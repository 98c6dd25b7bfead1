// The node that runs a fused chain of narrow operations.
#include "runtime/schedule/segment.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "runtime/abi/entry_points.h"
#include "runtime/schedule/cached_rows.h"
#include "runtime/schedule/row_origin.h"
#include "runtime/schedule/transposer.h"
#include "runtime/values/landmarks.h"
#include "runtime/values/value_ops.h"

namespace pipec::rt {
namespace {

class SegmentNode final : public Node {
 public:
  SegmentNode(NodePtr parent, const SegmentPlan& plan, const Type* output, const Type* state_type,
              FrozenValue captures, Site site)
      : Node(plan.label, output, {std::move(parent)}, site),
        segment(plan),
        state_type(state_type),
        captures(std::move(captures)) {}

  void plan() override {
    partitions = parents[0]->partitions;
    hash_partitioned = segment.keeps_keys != 0 && parents[0]->hash_partitioned;
  }

  Needs needs(int partition) const override { return {.parents = {{parents[0].get(), partition}}}; }
  bool compute(int partition, const Demand& demand, RowSink& sink, Task& task) override;
  Columns find_columns(int partition, Task& task) override;

  /// Each row's output depends on that row alone.
  bool is_pure() const {
    return segment.has_effects == 0 && state_type->words == 0 && segment.code.finish == nullptr;
  }

  std::span<const std::int64_t> origins() const { return {segment.origins, row_type->leaves.size()}; }

  /// What it needs of its input to meet a demand for its output.
  Demand input_demand(const Demand& demand) const;

  const SegmentPlan& segment;
  const Type* const state_type;
  const FrozenValue captures;
};

/// One run of a segment over one partition.
class SegmentRun final : public RowSink, public SegmentFrame {
 public:
  SegmentRun(const SegmentNode& node, int partition, const Demand& input_demand, RowSink& sink)
      : SegmentFrame{.partition = partition, .captures = node.captures.words()},
        node_(node),
        input_demand_(input_demand),
        transposer_(node.parents[0]->row_type, input_demand),
        sink_(sink),
        row_words_(std::max(node.row_type->words, 1)),
        state_(node.state_type->words),
        rows_(std::make_unique_for_overwrite<Word[]>(kBatchRows * row_words_ + kReadPadding / sizeof(Word))) {
    cursor = rows_.get();
    limit = cursor + kBatchRows * row_words_;
    state = state_.data();
  }

  ~SegmentRun() override {
    discard_rows();
    release(node_.state_type, state_.data());
  }

  void start() {
    if (node_.segment.code.start != nullptr) node_.segment.code.start(this);
  }

  bool push(Batch batch) override {
    return takes_columns() ? transposer_.push_as_columns(batch, *this) : step(batch.rows, batch.count);
  }

  bool takes_columns() const override { return node_.segment.takes_columns != 0; }
  bool push_columns(ColumnBatch batch) override { return step(batch.leaves, batch.count); }

  bool finish() {
    input_count_ = 0;
    return node_.segment.code.finish == nullptr ? !stopped_ : run([&] { node_.segment.code.finish(this); });
  }

  bool flush() {
    const BorrowedLandmarks while_sink_runs(false);
    const std::size_t count = pending_rows();
    if (count > 0 && !stopped_) {
      in_sink_ = true;
      stopped_ = !sink_.push({rows_.get(), count});
      in_sink_ = false;
      rows_given_ += static_cast<std::int64_t>(count);
    }
    discard_rows();
    return !stopped_;
  }

 private:
  bool step(const void* input, std::size_t count) {
    input_ = input;
    input_count_ = count;
    rows_given_ = 0;
    return run([&] { node_.segment.code.step(this, input, static_cast<std::int64_t>(count)); });
  }

  std::size_t pending_rows() const { return (cursor - rows_.get()) / row_words_; }

  void discard_rows() {
    if ((std::exchange(row_flags, 0) & kOwnedBit) != 0) release(node_.row_type, rows_.get(), pending_rows());
    cursor = rows_.get();
  }

  template <typename Kernel>
  bool run(Kernel kernel) {
    try {
      try {
        const BorrowedLandmarks while_rows_stay(true);
        kernel();
      } catch (const JobError& error) {
        if (in_sink_) throw;
        // The rows before the failing one come first, and may be all that was wanted.
        const std::int64_t failing_row = node_.segment.keeps_rows != 0
                                             ? rows_given_ + static_cast<std::int64_t>(pending_rows())
                                             : input_row;
        if (!flush()) return false;
        if (input_count_ == 0) throw;
        throw RowError(error, failing_row);
      }
      return flush();
    } catch (RowError& error) {
      if (!in_sink_) throw;
      error.row = find_input_row(rows_given_ + error.row);
      if (error.row < 0) throw JobError(std::move(error));
      throw;
    }
  }

  /// Which row of the batch gave this output row, found by running the batch again row by row; or -1.
  std::int64_t find_input_row(std::int64_t output_row) const {
    if (!node_.is_pure()) return -1;
    struct Countdown final : RowSink {
      bool push(Batch batch) override { return (rows_left -= static_cast<std::int64_t>(batch.count)) >= 0; }
      std::int64_t rows_left = 0;
    } countdown;
    countdown.rows_left = output_row;

    SegmentRun again(node_, static_cast<int>(partition), input_demand_, countdown);
    const Type* type = node_.parents[0]->row_type;
    for (std::size_t row = 0; row < input_count_; ++row) {
      const bool wants_more =
          takes_columns()
              ? again.step(leaves_from(type, static_cast<const Word* const*>(input_), row).data(), 1)
              : again.step(static_cast<const Word*>(input_) + row * type->words, 1);
      if (!wants_more) return static_cast<std::int64_t>(row);
    }
    return -1;
  }

  const SegmentNode& node_;
  const Demand& input_demand_;
  Transposer transposer_;
  RowSink& sink_;
  const std::size_t row_words_;
  std::vector<Word> state_;
  std::unique_ptr<Word[]> rows_;
  const void* input_ = nullptr;
  std::size_t input_count_ = 0;
  std::int64_t rows_given_ = 0;  // For `input_`.
  bool in_sink_ = false;         // Stays set if the sink throws.
  bool stopped_ = false;
};

/// Stands in for a segment that would only copy leaves, where its input comes as columns.
class Projection final : public RowSink {
 public:
  Projection(const SegmentNode& node, SegmentRun& run, RowSink& sink) : node_(node), run_(run), sink_(sink) {}

  bool push(Batch batch) override { return run_.push(batch); }
  bool takes_columns() const override { return true; }

  bool push_columns(ColumnBatch batch) override {
    leaves_.clear();
    for (const std::int64_t origin : node_.origins()) {
      leaves_.push_back(batch.leaves[origin]);
    }
    return sink_.push_columns({leaves_.data(), batch.count});
  }

 private:
  const SegmentNode& node_;
  SegmentRun& run_;
  RowSink& sink_;
  std::vector<const Word*> leaves_;
};

Demand SegmentNode::input_demand(const Demand& demand) const {
  Demand input{.used_leaves = segment.examined_leaves, .order_matters = demand.order_matters || !is_pure()};
  for (std::size_t leaf = 0; leaf < origins().size(); ++leaf) {
    if (origins()[leaf] != kComputed && demand.uses(leaf)) input.used_leaves[origins()[leaf]] = '1';
  }
  for (const RowCondition& condition : std::span(segment.conditions, segment.condition_count)) {
    input.conditions.push_back({static_cast<int>(condition.leaf), condition.comparison,
                                captures.words() + condition.operand_offset});
  }
  return input;
}

bool SegmentNode::compute(int partition, const Demand& demand, RowSink& sink, Task& task) {
  const Demand input = input_demand(demand);
  SegmentRun run(*this, partition, input, sink);
  Projection projection(*this, run, sink);
  const bool only_copies = segment.keeps_rows != 0 && is_pure() && sink.takes_columns() &&
                           !std::ranges::contains(origins(), kComputed);
  run.start();
  return task.read(*parents[0], partition, input, only_copies ? static_cast<RowSink&>(projection) : run) &&
         run.finish();
}

Columns SegmentNode::find_columns(int partition, Task& task) {
  Columns columns(origins().size());
  if (segment.keeps_rows == 0) return columns;
  // Unless all of the parent is at hand, it has work to do that might fail, whichever leaves are kept.
  const Columns input = task.find_columns(*parents[0], partition);
  if (!is_whole(input)) return columns;
  for (std::size_t leaf = 0; leaf < columns.size(); ++leaf) {
    if (origins()[leaf] != kComputed) columns[leaf] = input[origins()[leaf]];
  }
  return columns;
}

}  // namespace

bool has_effects(const Node& node) {
  const auto* segment = dynamic_cast<const SegmentNode*>(&node);
  return segment != nullptr && segment->segment.has_effects != 0;
}

void pipe_rdd_segment(Reference* result, const Reference* parent, const SegmentPlan* plan, const Type* output,
                      const Type* state, const Type* capture_type, const Word* captures, Site site) {
  *result = make_rdd(std::make_shared<SegmentNode>(node_of(*parent), *plan, output, state,
                                                   FrozenValue(capture_type, captures), site));
}

std::int64_t pipe_flush_rows(SegmentFrame* frame) {
  return static_cast<SegmentRun*>(frame)->flush() ? 1 : 0;
}

}  // namespace pipec::rt
