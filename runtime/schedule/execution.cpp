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

Execution::Execution(Stage& stage, std::span<const TaskSpec> tasks, StageControl& control,
                     SpentShuffles& spent)
    : stage_(stage), control_(control), spent_(spent) {
  reports_.reserve(std::ranges::count(tasks, this_rank(), &TaskSpec::rank));
  for (const TaskSpec& task : tasks) {
    if (task.rank == this_rank()) reports_.push_back({task});
  }
  last_of_worker_.resize(std::min<std::size_t>(thread_count(), reports_.size()));
  begin_stage_progress(stage_.label + " of " + stage_.node.label, std::ssize(reports_));
}

Execution::~Execution() {
  end_stage_progress();
}

void Execution::run(std::size_t count) {
  next_ = end_;
  end_ += count;
  run_on_workers(static_cast<int>(last_of_worker_.size()), [this](int worker) { work(worker); });
  const auto failed =
      std::ranges::find_if(reports_, [](const TaskReport& report) { return report.error.has_value(); });
  if (failed != reports_.end()) cluster().announce_failure(failed->spec.partition);
}

std::vector<TaskReport> Execution::finish() {
  if (end_ < reports_.size()) {
    reports_.resize(end_);
    run(0);  // The workers have yet to finish.
  }
  std::erase_if(reports_, [&](const TaskReport& report) { return is_cancelled(report); });
  return std::move(reports_);
}

void Execution::work(int worker) {
  for (std::size_t i = next_++; i < end_ && !is_cancelled(reports_[i]); i = next_++) {
    TaskReport& report = reports_[i];
    last_of_worker_[worker] = &report;
    report.figures.worker = worker;
    report.figures.start_microseconds = cluster().microseconds();
    attempt(report, [&](RunningTask& task) {
      pipe_check_interrupt();
      stage_.run(report, task);
      kill_point("task");
    });
    spent_.note_end(i, report);
    add_progress(1, 0, 0);
  }
  if (TaskReport* last = last_of_worker_[worker]; last != nullptr && end_ == reports_.size()) {
    attempt(*last, [&](RunningTask& /*task*/) { stage_.finish_worker(last->figures); });
  }
}

template <typename Work>
void Execution::attempt(TaskReport& report, Work work) {
  try {
    RunningTask task(report, control_);
    work(task);
  } catch (const TaskCancelled&) {
    return;
  } catch (...) {
    JobError error = current_error();
    if (error.site.empty() && stage_.node.site != nullptr) error.site = stage_.node.site;
    if (!report.error) report.error = std::move(error);
    control_.note_failure(report.spec.partition);
  }
  report.figures.end_microseconds = cluster().microseconds();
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
