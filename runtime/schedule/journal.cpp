#include "runtime/schedule/journal.h"

#include "runtime/cluster/cluster.h"
#include "runtime/schedule/jobs.h"

namespace pipec::rt {
namespace {

double seconds(std::int64_t microseconds) {
  return static_cast<double>(microseconds) / 1e6;
}

}  // namespace

void Journal::record(Stage& stage, const Placement& placement, std::int64_t start_microseconds,
                     std::span<const TaskReport> reports) {
  StageRecord record{stage.label, {}, seconds(start_microseconds), seconds(cluster().microseconds())};
  for (Dataset* dataset : placement.touched) {
    if (auto* state = dynamic_cast<NodeState*>(dataset)) {
      record.nodes.push_back(state->id);
      record_lineage(state->node);
      nodes_[state->id].cached = state->storage != Storage::kNone;
    }
  }
  for (const TaskReport& report : reports) {
    const TaskFigures& figures = report.figures;
    record.tasks.push_back({report.spec.rank, figures.worker, report.spec.partition, report.rebuilt,
                            seconds(figures.start_microseconds), seconds(figures.end_microseconds),
                            figures.rows, figures.input_bytes, figures.shuffle_bytes, figures.spilled_bytes});
  }
  stages_.push_back(std::move(record));
}

void Journal::record_lineage(Node& node) {
  for (std::vector<Node*> open{&node}; !open.empty();) {
    Node& next = *open.back();
    open.pop_back();
    const auto [entry, is_new] = nodes_.try_emplace(next.state->id);
    if (!is_new) continue;
    entry->second = {next.state->id, next.label, next.site != nullptr ? next.site : "", next.partitions};
    entry->second.shuffles = next.state->reads_shuffle();
    for (const NodePtr& parent : next.parents) {
      entry->second.parents.push_back(parent->state->id);
      open.push_back(parent.get());
    }
  }
}

JobReport Journal::report(const Recovery& recovery) const {
  JobReport report{.ranks = rank_count(),
                   .threads = thread_count(),
                   .seconds = seconds(cluster().microseconds()),
                   .stages = stages_};
  for (const auto& [id, node] : nodes_) report.nodes.push_back(node);
  for (const auto& [name, total] : counter_totals()) report.counters.push_back({name, total});
  for (const Recovery::Loss& loss : recovery.losses()) {
    report.losses.push_back({loss.rank, seconds(loss.microseconds), loss.rebuilt_partitions});
  }
  return report;
}

}  // namespace pipec::rt
