#include "runtime/schedule/task.h"

#include <utility>

#include "runtime/cluster/cluster.h"
#include "runtime/memory/budget.h"
#include "runtime/report/progress.h"
#include "runtime/schedule/interrupt.h"
#include "runtime/schedule/shuffle_state.h"

namespace pipec::rt {
namespace {

thread_local std::int64_t unshown_bytes = 0;

/// Copies rows aside on their way to a sink.
class Tee final : public RowSink {
 public:
  Tee(RunsWriter& copy, RowSink& sink) : copy_(copy), sink_(sink) {}

  bool push(Batch batch) override {
    copy_.push(batch);
    return sink_.push(batch);
  }

 private:
  RunsWriter& copy_;
  RowSink& sink_;
};

void blame(JobError& error, const Node* node) {
  if (error.site.empty() && node != nullptr && node->site != nullptr) error.site = node->site;
}

}  // namespace

/// Stands between a node and its consumer. What happens past it is the consumer's doing.
class RunningTask::Outlet final : public RowSink {
 public:
  Outlet(RunningTask& task, RowSink& sink)
      : task_(task),
        sink_(sink),
        consumer_(task.consumer_),
        tally_(TallyScope::current()),
        read_number_(++task.reads_) {}

  bool push(Batch batch) override {
    task_.stop_if_unwanted();
    if (consumer_ == nullptr) task_.report_.figures.rows += static_cast<std::int64_t>(batch.count);
    if (task_.reads_ == read_number_) task_.count_input(batch.count);  // Its node has read no other.
    const TallyScope scope(tally_);
    try {
      stopped_ = stopped_ || !sink_.push(batch);
    } catch (JobError& error) {
      blame(error, consumer_);
      throw;
    }
    return !stopped_;
  }

 private:
  RunningTask& task_;
  RowSink& sink_;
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
  Outlet outlet(*this, sink);
  const NodeState& state = *node.state;
  if (!state.is_kept()) return compute(node, partition, demand, outlet);
  if (const Runs* runs = find_stored(state, partition)) {
    count_input_bytes(runs->bytes(runs->all()));
    return runs->read(runs->all(), outlet);
  }

  const bool evictable = state.storage == Storage::kMemoryOnly && !state.wants_copy;
  if (evictable && control_.cache_room <= 0) return compute(node, partition, Demand(), outlet);
  return compute_and_store(node, partition, outlet, evictable);
}

void RunningTask::store(Node& node, int partition) {
  struct Discard final : RowSink {
    bool push(Batch /*batch*/) override { return true; }
  } discard;
  Outlet outlet(*this, discard);
  compute_and_store(node, partition, outlet, /*evictable=*/false);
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

const Runs* RunningTask::find_stored(const NodeState& state, int partition) const {
  if (const Block* block = state.block_of(partition); block != nullptr && !block->local.empty()) {
    return block->local.front().get();
  }
  const auto found = stored_.find({state.id, partition});
  return found != stored_.end() ? found->second : nullptr;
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

bool RunningTask::compute_and_store(Node& node, int partition, RowSink& sink, bool evictable) {
  RunsWriter writer(node.row_type);
  Tee tee(writer, sink);
  if (!compute(node, partition, Demand(), tee)) return false;

  Block block = Block::of({writer.finish()});
  block.evictable = evictable;
  if (node.state->storage == Storage::kDiskOnly) block.local.front()->spill();
  if (evictable) control_.cache_room -= block.bytes;
  stored_[{node.state->id, partition}] = block.local.front().get();
  report_.stored.push_back({node.state->id, partition, std::move(block)});
  return true;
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
  return report;
}

}  // namespace pipec::rt
