#include "runtime/schedule/scheduler.h"

#include <algorithm>

#include "runtime/cluster/cluster.h"
#include "runtime/cluster/kill_points.h"
#include "runtime/memory/budget.h"
#include "runtime/schedule/checkpoint.h"
#include "runtime/schedule/execution.h"
#include "runtime/schedule/retention.h"
#include "runtime/schedule/safeguards.h"
#include "runtime/schedule/waves.h"

namespace pipec::rt {
namespace {

/// MEMORY_ONLY caches may take half the budget.
constexpr std::size_t kBudgetPerCacheByte = 2;

// Work is measured in what it costs a collection to look at one dataset.
constexpr std::int64_t kWorkOfTask = 32;
constexpr std::int64_t kRowsPerWork = 16;

std::int64_t parents_bytes(const Node& node) {
  std::int64_t total = node.parents.empty() ? -1 : 0;
  for (const NodePtr& parent : node.parents) {
    const std::int64_t bytes = parent->estimated_bytes();
    if (bytes < 0 || __builtin_add_overflow(total, bytes, &total)) return -1;
  }
  return total;
}

/// Leaves reports in order and ends them at the earliest error. If a task before that one was lost, it may
/// hold an earlier error still, so the failed task is left to run again.
void keep_until_first_error(std::vector<TaskReport>& reports, const std::vector<TaskSpec>& tasks) {
  std::ranges::sort(reports, {}, [](const TaskReport& report) { return report.spec.partition; });
  const auto failed =
      std::ranges::find_if(reports, [](const TaskReport& report) { return report.error.has_value(); });
  if (failed == reports.end()) return;
  const bool is_earliest = tasks[failed - reports.begin()].partition == failed->spec.partition;
  reports.erase(is_earliest ? failed + 1 : failed, reports.end());
}

/// A loss ends the stage early, and what has been done by then still counts.
std::vector<TaskReport> run_waves(Execution execution, std::span<const Wave> waves) {
  for (const Wave& wave : waves) {
    try {
      deliver(wave.loans);
    } catch (const RoundFailed&) {
      break;
    }
    execution.run(wave.own_tasks);
    end_loans(wave);
  }
  return execution.finish();
}

using Findings = std::map<std::int64_t, std::vector<std::string>>;  // By dataset.

Findings findings_of(const std::vector<TaskReport>& reports) {
  Findings findings;
  for (const TaskReport& report : reports) {
    for (const auto& [dataset, finding] : report.findings) findings[dataset].push_back(finding);
  }
  return findings;
}

bool guesses_hold(const Findings& findings) {
  return std::ranges::all_of(findings, [](const auto& entry) {
    return static_cast<NodeState&>(*active_datasets().at(entry.first)).node.review(entry.second);
  });
}

}  // namespace

Scheduler& scheduler() {
  static auto* const instance = new Scheduler();
  return *instance;
}

void Scheduler::plan(Node& node) {
  std::vector<Node*> open{&node};
  while (!open.empty()) {
    Node& next = *open.back();
    const std::size_t waiting = open.size();
    if (!next.state->is_planning && !next.state->planned) {
      for (auto parent = next.parents.rbegin(); parent != next.parents.rend(); ++parent) {
        if (!(*parent)->state->is_planning && !(*parent)->state->planned) open.push_back(parent->get());
      }
      if (open.size() == waiting) plan_one(next);
    }
    if (open.size() == waiting) open.pop_back();
  }
}

void Scheduler::plan_one(Node& node) {
  NodeState& state = *node.state;
  const std::size_t earlier_targets = planning_targets_.size();
  const auto end_planning = [&] {
    state.is_planning = false;
    --planning_depth_;
    planning_targets_.resize(earlier_targets);
  };
  state.parents_bytes = parents_bytes(node);
  state.is_planning = true;
  ++planning_depth_;
  try {
    node.plan();
  } catch (JobError& error) {
    end_planning();
    if (error.site.empty() && node.site != nullptr) error.site = node.site;
    throw;
  }
  end_planning();
  state.planned = true;
}

void Scheduler::run(Stage& goal) {
  if (planning_depth_ > 0) planning_targets_.push_back(goal.target().weak_from_this());
  cluster().flush_output();

  const std::size_t outer_stages = stages_.size();
  stages_.emplace_back(std::shared_ptr<Stage>(), &goal);  // The caller owns it.
  while (stages_.size() > outer_stages) {
    try {
      recovery_.notice_losses();
      collect_garbage();
      if (!advance(*stages_.back())) stages_.pop_back();
    } catch (const RoundFailed&) {
      continue;
    } catch (...) {
      stages_.resize(outer_stages);
      throw;
    }
  }
  if (stages_.empty() && planning_depth_ == 0) cut_at_checkpoints();
}

bool Scheduler::advance(Stage& stage) {
  plan(stage.node);
  std::vector<TaskSpec> tasks = stage.missing_tasks();
  if (tasks.empty()) {
    stage.conclude();
    return false;
  }
  recovery_.isolate_suspect(stage, tasks);

  Placement placement = place_tasks(stage, tasks);
  if (!placement.prerequisites.empty()) {
    for (auto next = placement.prerequisites.rbegin(); next != placement.prerequisites.rend(); ++next) {
      stage.pinned.push_back((*next)->target().shared_from_this());
      stages_.push_back(std::move(*next));
    }
    return true;
  }
  if (mark_waypoints(stage, placement)) return true;

  ++stage_number_;
  stage.pinned.clear();
  stage.target().activate();
  for (Dataset* dataset : placement.touched) {
    dataset->activate();
    dataset->last_used = stage_number_;
    const auto* state = dynamic_cast<NodeState*>(dataset);
    if (state != nullptr && state->checkpointed) checkpoints_.push_back(state->node.state);
  }
  kill_point("stage");
  execute(stage, tasks, placement);
  secure_outputs(stage.target(), placement);
  return true;
}

void Scheduler::execute(Stage& stage, const std::vector<TaskSpec>& tasks, Placement& placement) {
  const std::int64_t start = cluster().microseconds();
  const std::vector<Dataset*> to_copy = inputs_to_copy(stage, placement);
  for (Delivery& delivery : placement.deliveries) {
    if (std::ranges::contains(to_copy, delivery.dataset)) delivery.sole_reader.reset();  // Not to be lent.
  }
  const std::vector<Wave> waves = plan_waves(tasks, placement.deliveries);
  deliver(placement.deliveries);
  for (Dataset* input : to_copy) replicate(*input);
  if (!to_copy.empty()) collect_garbage(placement.touched);

  StageControl control{.cache_room = static_cast<std::int64_t>(memory_budget() / kBudgetPerCacheByte),
                       .measures_input = journal_ || cluster().shows_progress()};
  for (const Dataset* dataset : placement.touched) control.cache_room -= evictable_bytes(*dataset);
  const std::int64_t room_before = control.cache_room;

  SpentShuffles spent(stage, placement, tasks.size(), [this] { return targets(); }, control.cache_room);
  std::vector<TaskReport> own = run_waves(Execution(stage, tasks, control, spent), waves);
  kill_point("report");
  std::vector<std::int64_t> evictions;
  if (control.cache_room < room_before) evictions = choose_evictions(control.cache_room, stage_number_);
  const bool all_succeeded = control.first_failure == StageControl::kNoFailure;
  std::vector<TaskReport> reports = share_reports(stage, tasks, std::move(own), all_succeeded, evictions);

  recovery_.notice_losses();
  recovery_.record(stage, tasks, reports);
  for (TaskReport& report : reports) {
    record_stored(report);
    for (const Tally& tally : report.tallies) count_once(tally);
    collection_credit_ += kWorkOfTask + report.figures.input_rows / kRowsPerWork;
  }
  if (journal_) journal_->record(stage, placement, start, reports);
  stage.record(reports);
}

std::vector<TaskReport> Scheduler::share_reports(Stage& stage, const std::vector<TaskSpec>& tasks,
                                                 std::vector<TaskReport> own, bool all_succeeded,
                                                 const std::vector<std::int64_t>& evictions) {
  WireWriter mine;
  mine.text(stage.describe_output(all_succeeded)).numbers(evictions);
  if (cluster().living().size() > 1) {
    for (const TaskReport& report : own) report.write(mine);
  }
  const auto all = cluster().all_gather(mine.take());

  std::vector<TaskReport> reports = std::move(own);
  std::vector<std::pair<int, std::string_view>> outputs;
  for (const int rank : cluster().living()) {
    WireReader wire(*all[rank]);
    outputs.emplace_back(rank, wire.text());
    for (const std::int64_t dataset : wire.numbers<std::int64_t>()) record_eviction(dataset, rank);
    while (rank != cluster().rank() && !wire.at_end()) reports.push_back(TaskReport::read(wire));
  }
  // Unless the job ends here, the output of tasks whose reports are dropped is still kept.
  Findings findings = findings_of(reports);
  keep_until_first_error(reports, tasks);
  if (!reports.empty() && reports.back().error) findings = findings_of(reports);
  if (!guesses_hold(findings)) {
    stage.discard_output();
    return {};
  }
  for (const auto& [rank, description] : outputs) stage.record_output(rank, description);
  return reports;
}

void Scheduler::record_stored(TaskReport& report) {
  for (TaskReport::Stored& stored : report.stored) {
    auto& state = static_cast<NodeState&>(*active_datasets().at(stored.dataset));
    state.blocks.resize(state.node.partitions);
    stored.block.holders = {report.spec.rank};
    state.blocks[stored.partition] = std::move(stored.block);
  }
}

void Scheduler::cut_at_checkpoints() {
  for (const auto& checkpoint : std::exchange(checkpoints_, {})) {
    if (const auto state = checkpoint.lock()) cut_lineage(*state);
  }
}

std::vector<Dataset*> Scheduler::targets() const {
  std::vector<Dataset*> found;
  found.reserve(stages_.size() + planning_targets_.size());
  for (const auto& stage : stages_) found.push_back(&stage->target());
  for (const auto& target : planning_targets_) {
    if (const auto dataset = target.lock()) found.push_back(dataset.get());
  }
  return found;
}

void Scheduler::collect_garbage(std::vector<Dataset*> roots) {
  if (collection_credit_ <= 0) return;
  roots.append_range(targets());
  // The pins of a waiting stage may be out of date: what they were for may have been cached since.
  for (const auto& dataset : stages_.back()->pinned) roots.push_back(dataset.get());
  collection_credit_ -= drop_unreachable(roots);
}

}  // namespace pipec::rt
