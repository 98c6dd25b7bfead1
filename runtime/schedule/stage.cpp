#include "runtime/schedule/stage.h"

#include <algorithm>
#include <utility>

#include "runtime/cluster/cluster.h"
#include "runtime/memory/messages.h"
#include "runtime/schedule/exchange.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt {

void Stage::record(std::span<TaskReport> reports) {
  if (!reports.empty() && reports.back().error) throw *reports.back().error;
}

MapStage::MapStage(ShuffleState& shuffle)
    : Stage(*shuffle.shuffle.input, "shuffle"), state_(shuffle), open_(thread_count()) {}

std::vector<TaskSpec> MapStage::missing_tasks() {
  state_.discard_lost_blocks();
  std::vector<bool> written(node.partitions);
  for (const Block& block : state_.blocks) {
    for (const int input : block.inputs) written[input] = true;
  }
  const int width = state_.shuffle.order_free ? 1 : state_.shuffle.inputs_per_task;
  std::vector<TaskSpec> tasks;
  for (int first = 0; first < node.partitions; first += width) {
    if (!written[first]) tasks.push_back({first, std::min(width, node.partitions - first)});
  }
  return tasks;
}

// A task that fails takes the worker's writer with it, since that holds part of a partition.
void MapStage::run(TaskReport& report, RunningTask& task) {
  const Shuffle& shuffle = state_.shuffle;
  const TaskSpec& spec = report.spec;
  OpenBlock open = std::exchange(open_[report.figures.worker], {});
  if (!open.writer) open.writer = shuffle.open(spec.partition);
  for (int input = spec.partition; input < spec.partition + spec.count; ++input) {
    task.tally_for(state_, input, [&] { task.read(node, input, shuffle.demand, *open.writer); });
    open.inputs.push_back(input);
  }
  if (shuffle.order_free) {
    open_[report.figures.worker] = std::move(open);
  } else {
    task.tally_for(state_, ~spec.partition, [&] { close(std::move(open), report.figures); });
  }
}

void MapStage::finish_worker(TaskFigures& last_task) {
  OpenBlock& open = open_[last_task.worker];
  if (open.writer) close(std::exchange(open, {}), last_task);
}

void MapStage::close(OpenBlock open, TaskFigures& figures) {
  Block block = Block::of(open.writer->finish());
  block.inputs = std::move(open.inputs);
  figures.shuffle_bytes += block.bytes;
  const std::scoped_lock lock(mutex_);
  written_.push_back(std::move(block));
}

std::string MapStage::describe_output(bool all_succeeded) {
  if (!all_succeeded) written_.clear();
  WireWriter wire;
  for (const Block& block : written_) wire.number(block.rows).number(block.bytes).numbers(block.inputs);
  return wire.take();
}

void MapStage::record_output(int rank, std::string_view description) {
  WireReader wire(description);
  for (std::size_t i = 0; !wire.at_end(); ++i) {
    state_.add_block({.holders = {rank},
                      .local = rank == this_rank() ? std::move(written_[i].local) : MapOutput(),
                      .rows = wire.number(),
                      .bytes = wire.number(),
                      .inputs = wire.numbers<int>()});
  }
  if (rank == this_rank()) written_.clear();
}

StoreStage::StoreStage(Node& node, std::vector<int> partitions)
    : Stage(node, "cache"), partitions_(std::move(partitions)) {
  std::ranges::sort(partitions_);
  partitions_.erase(std::ranges::unique(partitions_).begin(), partitions_.end());
}

std::vector<TaskSpec> StoreStage::missing_tasks() {
  std::vector<TaskSpec> tasks;
  for (const int partition : partitions_) {
    if (node.state->block_of(partition) == nullptr) tasks.push_back({partition});
  }
  return tasks;
}

void StoreStage::run(TaskReport& report, RunningTask& task) {
  task.store(node, report.spec.partition);
}

ResultStage::ResultStage(Node& node, std::string label, int first, int end, const Type* row_type, Work work)
    : Stage(node, std::move(label)),
      first_(first),
      row_type_(row_type),
      work_(std::move(work)),
      slots_(end - first) {}

std::span<ResultStage::Slot> ResultStage::wanted_slots() {
  const auto failed =
      std::ranges::find_if(slots_, [](const Slot& slot) { return slot.result.error.has_value(); });
  return {slots_.begin(), failed == slots_.end() ? failed : failed + 1};
}

std::vector<TaskSpec> ResultStage::missing_tasks() {
  for (Slot& slot : slots_) {
    const bool is_lost = row_type_ != nullptr && !slot.is_everywhere && !cluster().is_living(slot.holder);
    if (slot.holder < 0 || is_lost) slot = {};
  }
  std::vector<TaskSpec> tasks;
  int partition = first_;
  for (const Slot& slot : wanted_slots()) {
    if (slot.holder < 0) tasks.push_back({partition});
    ++partition;
  }
  return tasks;
}

void ResultStage::run(TaskReport& report, RunningTask& task) {
  const int partition = report.spec.partition;
  if (row_type_ == nullptr) {
    report.summary = work_(partition, task, nullptr);
    return;
  }
  RunsWriter rows(row_type_);
  MapOutput& local = slots_[partition - first_].local;
  try {
    report.summary = work_(partition, task, &rows);
  } catch (const JobError&) {
    local = {rows.finish()};
    throw;
  }
  local = {rows.finish()};
}

std::string ResultStage::describe_output(bool /*all_succeeded*/) {
  constexpr std::size_t kFewBytes = 64 << 10;
  if (cluster().living().size() == 1) return {};
  WireWriter wire;
  std::size_t bytes = 0;
  for (std::size_t i = 0; i < slots_.size(); ++i) {
    if (slots_[i].holder >= 0 || slots_[i].local.empty()) continue;
    const Runs& rows = *slots_[i].local.front();
    bytes += rows.bytes(rows.all());
    if (bytes > kFewBytes) return {};
    wire.count(i).text(encode_whole(rows));
  }
  return wire.take();
}

void ResultStage::record_output(int rank, std::string_view description) {
  for (WireReader wire(description); !wire.at_end();) {
    Slot& slot = slots_[wire.count()];
    const std::string_view rows = wire.text();
    if (rank != this_rank()) slot.local = {decode_whole(row_type_, rows)};
    slot.is_everywhere = true;
  }
}

void ResultStage::record(std::span<TaskReport> reports) {
  for (TaskReport& report : reports) {
    Slot& slot = slots_[report.spec.partition - first_];
    slot.result = {std::move(report.summary), nullptr, report.error};
    slot.holder = report.spec.rank;
  }
}

void ResultStage::conclude() {
  if (row_type_ == nullptr) return;
  std::vector<MapOutput> arrived(slots_.size());
  std::vector<Transfer> transfers;
  const std::span<Slot> slots = wanted_slots();
  for (std::size_t i = 0; i < slots.size(); ++i) {
    for (const int rank : cluster().living()) {
      const int from = slots[i].is_everywhere ? rank : slots[i].holder;
      transfers.push_back({from, rank, &slots[i].local, &arrived[i]});
    }
  }
  run_transfers(transfers);
  for (std::size_t i = 0; i < slots.size(); ++i) {
    slots[i].result.rows = arrived[i].empty() ? RunsWriter(row_type_).finish() : arrived[i].front();
  }
}

std::vector<ResultStage::Result> ResultStage::take_results() {
  std::vector<Result> results;
  for (Slot& slot : wanted_slots()) results.push_back(std::move(slot.result));
  return results;
}

}  // namespace pipec::rt
