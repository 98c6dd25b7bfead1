#include "runtime/schedule/task.h"

#include <utility>

#include "runtime/cluster/cluster.h"
#include "runtime/memory/budget.h"
#include "runtime/report/progress.h"
#include "runtime/schedule/cached_rows.h"
#include "runtime/schedule/interrupt.h"
#include "runtime/schedule/row_count.h"
#include "runtime/schedule/shuffle_state.h"
#include "runtime/schedule/transposer.h"

namespace pipec::rt {
namespace {

thread_local std::int64_t unshown_bytes = 0;

/// Copies rows aside on their way to a sink that takes columns too.
class Tee final : public RowSink {
 public:
  Tee(RowSink& copy, RowSink& sink) : copy_(copy), sink_(sink) {}

  bool push(Batch batch) override { return copy_.push(batch) && sink_.push(batch); }
  bool takes_columns() const override { return true; }
  bool push_columns(ColumnBatch batch) override {
    return copy_.push_columns(batch) && sink_.push_columns(batch);
  }

 private:
  RowSink& copy_;
  RowSink& sink_;
};

/// What a node must give for its consumer and for the columns that its cache does not share.
Demand demand_to_store(const Columns& shared, const Demand& consumer) {
  Demand demand;
  for (std::size_t leaf = 0; leaf < shared.size(); ++leaf) {
    demand.used_leaves += !shared[leaf] || consumer.uses(leaf) ? '1' : '0';
  }
  if (!demand.used_leaves.contains('0')) demand.used_leaves.clear();
  return demand;
}

void blame(JobError& error, const Node* node) {
  if (error.site.empty() && node != nullptr && node->site != nullptr) error.site = node->site;
}

}  // namespace

/// Stands between a node and its consumer, and takes rows in either form. What happens past it is the
/// consumer's doing.
class RunningTask::Outlet final : public RowSink {
 public:
  Outlet(RunningTask& task, const Type* type, const Demand& demand, RowSink& sink)
      : task_(task),
        sink_(sink),
        transposer_(type, demand),
        consumer_(task.consumer_),
        tally_(TallyScope::current()),
        read_number_(++task.reads_) {}

  bool push(Batch batch) override {
    return pass_on(batch.count, [&] { return sink_.push(batch); });
  }

  bool takes_columns() const override { return true; }

  bool push_columns(ColumnBatch batch) override {
    return pass_on(batch.count, [&] {
      return sink_.takes_columns() ? sink_.push_columns(batch) : transposer_.push_as_rows(batch, sink_);
    });
  }

 private:
  bool pass_on(std::size_t rows, const auto& push_to_sink) {
    task_.stop_if_unwanted();
    if (consumer_ == nullptr) task_.report_.figures.rows += static_cast<std::int64_t>(rows);
    if (task_.reads_ == read_number_) task_.count_input(rows);  // Its node has read no other.
    const TallyScope scope(tally_);
    try {
      stopped_ = stopped_ || !push_to_sink();
    } catch (JobError& error) {
      blame(error, consumer_);
      throw;
    }
    return !stopped_;
  }

  RunningTask& task_;
  RowSink& sink_;
  Transposer transposer_;
  const Node* consumer_;
  Tally* tally_;
  std::int64_t read_number_;
  bool stopped_ = false;
};

void count_input_bytes(std::size_t bytes) {
  unshown_bytes += static_cast<std::int64_t>(bytes);
}

RunningTask::RunningTask(TaskReport& report, StageControl& control)
    : report_(report), control_(control), spilled_before_(bytes_spilled_by_this_thread()) {
  unshown_bytes = 0;
}

RunningTask::~RunningTask() {
  if (guesses == Guesses::kHarmless && report_.stored.empty() && report_.tallies.empty())
    report_.findings.clear();
  show_progress();
  report_.figures.spilled_bytes +=
      static_cast<std::int64_t>(bytes_spilled_by_this_thread() - spilled_before_);
}

void StageControl::note_failure(int partition) {
  int first = first_failure;
  while (partition < first && !first_failure.compare_exchange_weak(first, partition)) {
  }
}

void RunningTask::stop_if_unwanted() {
  pipe_check_interrupt();
  if (report_.figures.worker == 0) {  // The program's thread, which alone may use the cluster.
    if (const std::optional<int> failure = cluster().poll_failure()) control_.note_failure(*failure);
  }
  if (control_.first_failure.load(std::memory_order_relaxed) < report_.spec.partition) throw TaskCancelled();
}

void RunningTask::count_input(std::size_t rows) {
  constexpr std::int64_t kRowsPerUpdate = 1 << 16;
  unshown_rows_ += static_cast<std::int64_t>(rows);
  if (unshown_rows_ >= kRowsPerUpdate) show_progress();
}

void RunningTask::show_progress() {
  add_progress(0, unshown_rows_, unshown_bytes);
  report_.figures.input_rows += std::exchange(unshown_rows_, 0);
  report_.figures.input_bytes += std::exchange(unshown_bytes, 0);
}

bool RunningTask::read(Node& node, int partition, const Demand& demand, RowSink& sink) {
  Outlet outlet(*this, node.row_type, demand, sink);
  const NodeState& state = *node.state;
  if (!state.is_kept()) return compute(node, partition, demand, outlet);
  if (const MapOutput* stored = find_stored(state, partition)) {
    count_input_bytes(cached_bytes(node.row_type, *stored, demand));
    return read_cached(node.row_type, *stored, demand, outlet);
  }

  const bool evictable = state.storage == Storage::kMemoryOnly && !state.wants_copy;
  if (evictable && control_.cache_room <= 0) return compute(node, partition, Demand(), outlet);
  return compute_and_store(node, partition, demand, outlet, evictable);
}

Columns RunningTask::find_columns(Node& node, int partition) {
  const NodeState& state = *node.state;
  if (!state.is_kept()) return node.find_columns(partition, *this);
  const MapOutput* stored = state.storage == Storage::kDiskOnly ? nullptr : find_stored(state, partition);
  if (stored != nullptr && is_columnar(node.row_type, *stored)) return *stored;
  // One small partition must not keep the large ones that it is coalesced with from being shared.
  const Block* first = state.block_of(0);
  if (stored != nullptr && first != nullptr && first->rows > kFewCachedRows)
    return columns_of(*stored->front());
  return Columns(node.row_type->leaves.size());
}

void RunningTask::store(Node& node, int partition) {
  RowCounter discard;
  const Demand demand = RowCounter::demand(node.row_type);
  Outlet outlet(*this, node.row_type, demand, discard);
  compute_and_store(node, partition, demand, outlet, /*evictable=*/false);
}

void RunningTask::tally_for(const Dataset& dataset, int part, const std::function<void()>& work) {
  Tally tally{dataset.id, part};
  const TallyScope scope(&tally);
  work();
  keep(std::move(tally));
}

std::vector<MapOutput> RunningTask::fetch(const Shuffle& shuffle, int partition) {
  const Bundle* bundle = shuffle.state ? shuffle.state->whole_bundle(partition, cluster().rank()) : nullptr;
  if (bundle == nullptr) throw JobError("internal error: a node read a shuffle that it had not asked for");
  const std::vector<MapOutput>& outputs = bundle->local;
  if (control_.measures_input) {
    for (const MapOutput& output : outputs) {
      for (const RunsPtr& runs : output) count_input_bytes(runs->bytes(shuffle.buckets_of(partition)));
    }
  }
  return outputs;
}

void RunningTask::report_finding(const Node& node, std::string finding) {
  report_.findings.emplace_back(node.state->id, std::move(finding));
}

const MapOutput* RunningTask::find_stored(const NodeState& state, int partition) const {
  if (const Block* block = state.block_of(partition); block != nullptr && !block->local.empty()) {
    return &block->local;
  }
  const auto found = stored_.find({state.id, partition});
  return found != stored_.end() ? &found->second : nullptr;
}

bool RunningTask::compute(Node& node, int partition, const Demand& demand, RowSink& sink) {
  Tally tally{node.state->id, partition};
  const TallyScope scope(&tally);
  const Node* const outer = std::exchange(consumer_, &node);
  bool whole = false;
  try {
    whole = node.compute(partition, demand, sink, *this);
  } catch (JobError& error) {
    consumer_ = outer;
    blame(error, &node);
    throw;
  }
  consumer_ = outer;
  if (whole) keep(std::move(tally));
  return whole;
}

bool RunningTask::compute_and_store(Node& node, int partition, const Demand& demand, RowSink& sink,
                                    bool evictable) {
  Columns shared = node.state->storage == Storage::kDiskOnly ? Columns(node.row_type->leaves.size())
                                                             : node.find_columns(partition, *this);
  if (is_whole(shared)) {
    return read_cached(node.row_type, note_stored(node, partition, std::move(shared), evictable), demand,
                       sink);
  }

  const Demand upstream = demand_to_store(shared, demand);
  CacheWriter writer(node.row_type, std::move(shared));
  Tee tee(writer, sink);
  if (!compute(node, partition, upstream, tee)) return false;
  note_stored(node, partition, writer.finish(), evictable);
  return true;
}

const MapOutput& RunningTask::note_stored(Node& node, int partition, MapOutput rows, bool evictable) {
  Block block = Block::of(rows);
  block.rows = static_cast<std::int64_t>(rows.front()->rows(rows.front()->all()));
  block.evictable = evictable;
  if (node.state->storage == Storage::kDiskOnly) {
    for (const RunsPtr& runs : rows) runs->spill();
  }
  if (evictable) control_.cache_room -= block.bytes;
  report_.stored.push_back({node.state->id, partition, std::move(block)});
  return stored_[{node.state->id, partition}] = std::move(rows);
}

void RunningTask::keep(Tally tally) {
  if (!tally.amounts.empty()) report_.tallies.push_back(std::move(tally));
}

void TaskReport::write(WireWriter& wire) const {
  wire.number(spec.partition).number(spec.count).number(spec.rank).text(summary).plain(figures);
  wire.number(error ? 1 : 0);
  if (error) wire.error(*error);
  wire.count(stored.size());
  for (const auto& [dataset, partition, block] : stored) {
    wire.number(dataset)
        .number(partition)
        .number(block.rows)
        .number(block.bytes)
        .number(block.evictable ? 1 : 0);
  }
  wire.count(tallies.size());
  for (const Tally& tally : tallies)
    wire.number(tally.dataset).number(tally.partition).numbers(tally.amounts);
  wire.count(findings.size());
  for (const auto& [dataset, finding] : findings) wire.number(dataset).text(finding);
}

TaskReport TaskReport::read(WireReader& wire) {
  TaskReport report;
  report.spec = {wire.number<int>(), wire.number<int>(), wire.number<int>()};
  report.summary = wire.text();
  report.figures = wire.plain<TaskFigures>();
  if (wire.number<bool>()) report.error = wire.error();
  report.stored.resize(wire.count());
  for (Stored& stored : report.stored) {
    stored = {wire.number(),
              wire.number<int>(),
              {.rows = wire.number(), .bytes = wire.number(), .evictable = wire.number<bool>()}};
  }
  report.tallies.resize(wire.count());
  for (Tally& tally : report.tallies)
    tally = {wire.number(), wire.number<int>(), wire.numbers<std::int64_t>()};
  report.findings.resize(wire.count());
  for (auto& finding : report.findings) finding = {wire.number(), std::string(wire.text())};
  return report;
}

}  // namespace pipec::rt
