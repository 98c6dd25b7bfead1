#pragma once

#include <atomic>
#include <cstddef>
#include <span>
#include <vector>

#include "runtime/schedule/spent_shuffles.h"
#include "runtime/schedule/stage.h"

namespace pipec::rt {

/// Runs this rank's share of a stage's tasks on its threads. Tasks start in order, and those after one that
/// fails are cancelled.
class Execution {
 public:
  Execution(Stage& stage, std::span<const TaskSpec> tasks, StageControl& control, SpentShuffles& spent);
  Execution(const Execution&) = delete;
  ~Execution();

  /// Runs the next tasks.
  void run(std::size_t count);
  /// Gives the reports of those that ran to their end or to an error.
  std::vector<TaskReport> finish();

 private:
  bool is_cancelled(const TaskReport& report) const { return report.spec.partition > control_.first_failure; }
  void work(int worker);
  template <typename Work>
  void attempt(TaskReport& report, Work work);

  Stage& stage_;
  StageControl& control_;
  SpentShuffles& spent_;
  std::vector<TaskReport> reports_;
  std::vector<TaskReport*> last_of_worker_;
  std::atomic<std::size_t> next_ = 0;
  std::size_t end_ = 0;  // Of the tasks that may start.
};

/// The exception being handled, as the job's error.
JobError current_error();

}  // namespace pipec::rt
