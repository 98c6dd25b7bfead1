#include "runtime/report/progress.h"

#include <mutex>

#include "runtime/values/utf8.h"

namespace pipec::rt {
namespace {

std::mutex mutex;
Progress progress;

}  // namespace

void begin_stage_progress(std::string_view label, std::int64_t tasks) {
  const std::scoped_lock lock(mutex);
  progress = {.stage = progress.stage + 1, .tasks = tasks, .running = true};
  label = label.substr(0, sizeof progress.label - 1);
  label.copy(progress.label, valid_utf8_prefix(label));
}

void add_progress(std::int64_t tasks_done, std::int64_t rows, std::int64_t bytes) {
  const std::scoped_lock lock(mutex);
  progress.tasks_done += tasks_done;
  progress.rows += rows;
  progress.bytes += bytes;
}

void end_stage_progress() {
  const std::scoped_lock lock(mutex);
  progress.running = false;
}

Progress current_progress() {
  const std::scoped_lock lock(mutex);
  return progress;
}

}  // namespace pipec::rt
