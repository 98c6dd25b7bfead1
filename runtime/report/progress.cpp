#include "runtime/report/progress.h"

#include <atomic>
#include <mutex>

#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

std::mutex mutex;
Progress stage;

/// Workers add to these without the lock, on which they would put each other to sleep.
struct alignas(64) Done {
  std::atomic<std::int64_t> tasks;
  std::atomic<std::int64_t> rows;
  std::atomic<std::int64_t> bytes;
} done;

}  // namespace

void begin_stage_progress(std::string_view label, std::int64_t tasks) {
  const std::scoped_lock lock(mutex);
  stage = {.stage = stage.stage + 1, .tasks = tasks, .running = true};
  label = label.substr(0, sizeof stage.label - 1);
  label.copy(stage.label, valid_utf8_prefix(label));
  done.tasks = done.rows = done.bytes = 0;
}

void add_progress(std::int64_t tasks_done, std::int64_t rows, std::int64_t bytes) {
  if (tasks_done != 0) done.tasks += tasks_done;
  if (rows != 0) done.rows += rows;
  if (bytes != 0) done.bytes += bytes;
}

void end_stage_progress() {
  const std::scoped_lock lock(mutex);
  stage.running = false;
}

Progress current_progress() {
  const std::scoped_lock lock(mutex);
  Progress progress = stage;
  progress.tasks_done = done.tasks;
  progress.rows = done.rows;
  progress.bytes = done.bytes;
  return progress;
}

}  // namespace pipec::rt
