#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "runtime/cluster/wire.h"
#include "runtime/schedule/counters.h"
#include "runtime/schedule/dataset.h"

namespace pipec::rt {

/// Consecutive partitions of a stage's node, for one rank to compute as one task.
struct TaskSpec {
  int partition = 0;
  int count = 1;
  int rank = 0;
};

struct TaskFigures {
  int worker = 0;
  std::int64_t start_microseconds = 0;
  std::int64_t end_microseconds = 0;
  std::int64_t rows = 0;  // That the stage's node gave.
  std::int64_t input_rows = 0;
  std::int64_t input_bytes = 0;
  std::int64_t shuffle_bytes = 0;
  std::int64_t spilled_bytes = 0;
};

/// What every rank learns of a task.
struct TaskReport {
  struct Stored {
    std::int64_t dataset;
    int partition;
    Block block;
  };

  TaskSpec spec;
  std::optional<JobError> error;
  std::string summary;
  std::vector<Stored> stored;  // Partitions of kept nodes that it computed on the way.
  std::vector<Tally> tallies;
  std::vector<std::pair<std::int64_t, std::string>> findings;  // With the datasets that review them.
  TaskFigures figures;
  bool rebuilt = false;

  void write(WireWriter& wire) const;
  static TaskReport read(WireReader& wire);
};

/// What the tasks of one stage share on a rank.
struct StageControl {
  static constexpr int kNoFailure = INT32_MAX;

  void note_failure(int partition);

  /// Tasks past this partition give up, since an earlier one has failed.
  std::atomic<int> first_failure = kNoFailure;
  /// What is left for caches that may not spill.
  std::atomic<std::int64_t> cache_room = 0;
  /// Whether anyone will see how many bytes came from a shuffle, which takes time to add up.
  bool measures_input = false;
};

/// Unwinds a task whose result is no longer wanted.
struct TaskCancelled {};

/// Computes partitions for one task. It only reads the directory: what it stores goes into its report.
class RunningTask final : public Task {
 public:
  RunningTask(TaskReport& report, StageControl& control);
  RunningTask(const RunningTask&) = delete;
  ~RunningTask() override;

  bool read(Node& node, int partition, const Demand& demand, RowSink& sink) override;
  std::vector<MapOutput> fetch(const Shuffle& shuffle, int partition) override;
  Columns find_columns(Node& node, int partition) override;
  void report_finding(const Node& node, std::string finding) override;

  /// Computes a partition of a kept node and stores it, whether or not there is room.
  void store(Node& node, int partition);
  /// Runs work that may add to counters on a dataset's behalf, once for each `part`.
  void tally_for(const Dataset& dataset, int part, const std::function<void()>& work);

 private:
  class Outlet;

  const MapOutput* find_stored(const NodeState& state, int partition) const;
  bool compute(Node& node, int partition, const Demand& demand, RowSink& sink);
  bool compute_and_store(Node& node, int partition, const Demand& demand, RowSink& sink, bool evictable);
  const MapOutput& note_stored(Node& node, int partition, MapOutput rows, bool evictable);
  void stop_if_unwanted();
  void keep(Tally tally);
  void count_input(std::size_t rows);
  void show_progress();

  TaskReport& report_;
  StageControl& control_;
  std::map<std::pair<std::int64_t, int>, MapOutput> stored_;  // An index of the report's.
  const Node* consumer_ = nullptr;                            // The innermost node being computed.
  std::int64_t reads_ = 0;
  std::int64_t unshown_rows_ = 0;
  const std::size_t spilled_before_;
};

}  // namespace pipec::rt
