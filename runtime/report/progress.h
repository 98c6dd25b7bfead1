// How far this rank is with the stage that it is running.
#pragma once

#include <cstdint>
#include <string_view>

namespace pipec::rt {

/// Trivially copyable, so that a rank can send it as bytes to whoever has the terminal.
struct Progress {
  std::int64_t stage = 0;  // Counts the stages begun, and is the same on every rank. Zero before the first.
  std::int64_t tasks = 0;
  std::int64_t tasks_done = 0;
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  bool running = false;
  char label[64] = {};
};

/// `tasks` are this rank's.
void begin_stage_progress(std::string_view label, std::int64_t tasks);
/// Thread-safe, but not for every row: call it once a task, or every few thousand rows.
void add_progress(std::int64_t tasks_done, std::int64_t rows, std::int64_t bytes);
void end_stage_progress();
Progress current_progress();

}  // namespace pipec::rt
