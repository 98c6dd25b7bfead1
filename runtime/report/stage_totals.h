#pragma once

#include <cstdint>

#include "runtime/report/report.h"

namespace pipec::rt {

/// The sums over some stages' tasks.
struct StageTotals {
  void add(const StageRecord& stage) {
    for (const TaskRecord& task : stage.tasks) {
      ++tasks;
      rebuilt_tasks += task.rebuilt ? 1 : 0;
      rows += task.rows;
      input_bytes += task.input_bytes;
      shuffle_bytes += task.shuffle_bytes;
      spilled_bytes += task.spilled_bytes;
      task_seconds += task.end - task.start;
      if (task.end - task.start > longest_task_seconds) longest_task_seconds = task.end - task.start;
    }
  }

  static StageTotals of(const StageRecord& stage) {
    StageTotals totals;
    totals.add(stage);
    return totals;
  }

  /// The longest task's time over the mean.
  double skew() const { return task_seconds > 0 ? longest_task_seconds * double(tasks) / task_seconds : 1; }

  std::int64_t tasks = 0;
  std::int64_t rebuilt_tasks = 0;
  std::int64_t rows = 0;
  std::int64_t input_bytes = 0;
  std::int64_t shuffle_bytes = 0;
  std::int64_t spilled_bytes = 0;
  double task_seconds = 0;
  double longest_task_seconds = 0;
};

}  // namespace pipec::rt
