// What happened in a job, as plain data: the scheduler fills it in, and `--report` writes it out.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace pipec::rt {

/// Trivially copyable, so that ranks can send it as bytes. Times are seconds since the job started.
struct TaskRecord {
  int rank = 0;
  int thread = 0;
  int partition = 0;     // The first, if the task had several.
  bool rebuilt = false;  // It made again what a lost rank had.
  double start = 0;
  double end = 0;
  std::int64_t rows = 0;           // That reached the end of the stage.
  std::int64_t input_bytes = 0;    // Read from files or from a shuffle.
  std::int64_t shuffle_bytes = 0;  // Written to a shuffle.
  std::int64_t spilled_bytes = 0;
};

/// One RDD that some action needed.
struct NodeRecord {
  std::int64_t id = 0;  // Greater than its parents'.
  std::string label;
  std::string site;  // As in a JobError.
  int partitions = 0;
  std::vector<std::int64_t> parents;
  bool shuffles = false;
  bool cached = false;
};

struct StageRecord {
  std::string label;
  std::vector<std::int64_t> nodes;  // That it computes. Their sites are its source lines.
  double start = 0;
  double end = 0;
  std::vector<TaskRecord> tasks;  // Of all ranks.
};

struct CounterRecord {
  std::string name;
  std::int64_t value = 0;
};

struct LossRecord {
  int rank = 0;
  double time = 0;
  std::int64_t rebuilt_partitions = 0;
};

struct JobReport {
  std::string name;
  int ranks = 1;
  int threads = 1;  // Of one rank.
  double seconds = 0;
  std::string error;  // As rendered; empty if the job succeeded.
  std::vector<NodeRecord> nodes;
  std::vector<StageRecord> stages;
  std::vector<CounterRecord> counters;
  std::vector<LossRecord> losses;
};

/// HTML or JSON, by the path's extension. Throws a JobError if it cannot be written.
void write_report(const JobReport& report, const std::string& path);

}  // namespace pipec::rt
