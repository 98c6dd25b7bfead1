#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/schedule/journal.h"
#include "runtime/schedule/placement.h"
#include "runtime/schedule/recovery.h"
#include "runtime/schedule/stage.h"

namespace pipec::rt {

/// Runs stages, in step with the other ranks' schedulers. Only the program's thread may use it.
class Scheduler {
 public:
  void keep_journal() { journal_.emplace(); }
  JobReport report() const { return journal_->report(recovery_); }

  /// Plans the node and whichever of its ancestors are not planned yet.
  void plan(Node& node);
  /// Runs the goal's missing tasks, after whatever they need, until none is missing.
  void run(Stage& goal);

  Recovery& recovery() { return recovery_; }

 private:
  void plan_one(Node& node);
  /// Gives false if the stage has nothing left to do.
  bool advance(Stage& stage);
  void execute(Stage& stage, const std::vector<TaskSpec>& tasks, Placement& placement);
  /// Gives the reports that count: none, if a guess has failed, so that all the tasks are still missing.
  std::vector<TaskReport> share_reports(Stage& stage, const std::vector<TaskSpec>& tasks,
                                        std::vector<TaskReport> own, bool all_succeeded,
                                        const std::vector<std::int64_t>& evictions);
  void record_stored(TaskReport& report);
  void cut_at_checkpoints();
  /// Of the stages under way, and of the jobs that a `plan` under way has run.
  std::vector<Dataset*> targets() const;
  void collect_garbage(std::vector<Dataset*> roots = {});

  /// The stages under way. Each waits for those after it.
  std::vector<std::shared_ptr<Stage>> stages_;
  Recovery recovery_;
  std::optional<Journal> journal_;
  std::int64_t stage_number_ = 0;
  /// The targets of the jobs that a node's `plan` has run. The node will need them, and cannot say so yet.
  std::vector<std::weak_ptr<Dataset>> planning_targets_;
  int planning_depth_ = 0;
  /// Those that the stages under way have used.
  std::vector<std::weak_ptr<NodeState>> checkpoints_;
  /// Collections are paid for by the work of tasks, which keeps long lineages linear.
  std::int64_t collection_credit_ = 0;
};

Scheduler& scheduler();

}  // namespace pipec::rt
