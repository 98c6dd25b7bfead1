#include "runtime/schedule/execution.h"

#include <algorithm>
#include <new>

#include "runtime/cluster/cluster.h"
#include "runtime/cluster/kill_points.h"
#include "runtime/report/progress.h"
#include "runtime/schedule/interrupt.h"
#include "runtime/schedule/jobs.h"
#include "runtime/schedule/threads.h"

namespace pipec::rt {
namespace {

class Execution {
 public:
  Execution(Stage& stage, std::span<const TaskSpec> tasks, StageControl& control)
      : stage_(stage), control_(control) {
    for (const TaskSpec& task : tasks) {
      if (task.rank == this_rank()) reports_.push_back({task});
    }
  }

  std::vector<TaskReport> run() {
    const int workers = std::min(thread_count(), static_cast<int>(reports_.size()));
    begin_stage_progress(stage_.label + " of " + stage_.node.label,
                         static_cast<std::int64_t>(reports_.size()));
    run_on_workers(workers, [this](int worker) { work(worker); });
    end_stage_progress();
    std::erase_if(reports_, [&](const TaskReport& report) { return is_cancelled(report); });
    if (!reports_.empty() && reports_.back().error)
      cluster().announce_failure(reports_.back().spec.partition);
    return std::move(reports_);
  }

 private:
  bool is_cancelled(const TaskReport& report) const { return report.spec.partition > control_.first_failure; }

  void work(int worker) {
    TaskReport* last = nullptr;
    for (std::size_t i = next_++; i < reports_.size() && !is_cancelled(reports_[i]); i = next_++) {
      last = &reports_[i];
      last->figures.worker = worker;
      last->figures.start_microseconds = cluster().microseconds();
      attempt(*last, [&](RunningTask& task) {
        pipe_check_interrupt();
        stage_.run(*last, task);
        kill_point("task");
      });
      add_progress(1, 0, 0);
    }
    if (last == nullptr) return;
    attempt(*last, [&](RunningTask& /*task*/) { stage_.finish_worker(last->figures); });
  }

  template <typename Work>
  void attempt(TaskReport& report, Work work) {
    try {
      RunningTask task(report, control_);
      work(task);
    } catch (const TaskCancelled&) {
      return;
    } catch (...) {
      fail(report, current_error());
    }
    report.figures.end_microseconds = cluster().microseconds();
  }

  void fail(TaskReport& report, JobError error) {
    if (error.site.empty() && stage_.node.site != nullptr) error.site = stage_.node.site;
    if (!report.error) report.error = std::move(error);
    control_.note_failure(report.spec.partition);
  }

  Stage& stage_;
  StageControl& control_;
  std::vector<TaskReport> reports_;
  std::atomic<std::size_t> next_ = 0;
};

}  // namespace

std::vector<TaskReport> run_own_tasks(Stage& stage, std::span<const TaskSpec> tasks, StageControl& control) {
  return Execution(stage, tasks, control).run();
}

JobError current_error() {
  try {
    throw;
  } catch (const JobError& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return JobError("out of memory");
  } catch (const std::exception& error) {
    return JobError(error.what());
  }
}

}  // namespace pipec::rt
