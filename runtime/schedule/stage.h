// The three kinds of stage. Each is a goal: it lists the tasks that the directory shows to be missing, so the
// first run and recovery after a loss are the same thing.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "runtime/schedule/shuffle_state.h"
#include "runtime/schedule/task.h"

namespace pipec::rt {

class Stage {
 public:
  Stage(Node& node, std::string label) : node(node), label(std::move(label)) {}
  virtual ~Stage() = default;

  /// In order, and not yet given to ranks.
  virtual std::vector<TaskSpec> missing_tasks() = 0;
  /// Runs on a worker. It may fill in the report's summary.
  virtual void run(TaskReport& report, RunningTask& task) = 0;
  /// Runs on each worker after its last task.
  virtual void finish_worker(TaskFigures& /*last_task*/) {}
  /// What this rank must tell the others beside its tasks' reports.
  virtual std::string describe_output(bool /*all_succeeded*/) { return {}; }
  virtual void record_output(int /*rank*/, std::string_view /*description*/) {}
  virtual void discard_output() {}
  /// Takes the reports of all ranks, in order. Only the last can hold an error, which this throws.
  virtual void record(std::span<TaskReport> reports);
  /// Called when no task is missing. May throw RoundFailed.
  virtual void conclude() {}
  /// Where its tasks write.
  virtual Dataset& target() { return *node.state; }

  Node& node;
  const std::string label;
  /// The targets of the stages that ran for this one's sake, which must last while it is next to run.
  std::vector<std::shared_ptr<Dataset>> pinned;
};

/// Writes the map side of a shuffle.
class MapStage final : public Stage {
 public:
  explicit MapStage(ShuffleState& shuffle);

  std::vector<TaskSpec> missing_tasks() override;
  void run(TaskReport& report, RunningTask& task) override;
  void finish_worker(TaskFigures& last_task) override;
  std::string describe_output(bool all_succeeded) override;
  void record_output(int rank, std::string_view description) override;
  void discard_output() override { written_.clear(); }
  Dataset& target() override { return state_; }

 private:
  struct OpenBlock {
    std::unique_ptr<MapWriter> writer;
    std::vector<int> inputs;
  };

  void close(OpenBlock open, TaskFigures& figures);

  ShuffleState& state_;
  std::vector<OpenBlock> open_;  // By worker.
  std::mutex mutex_;
  std::vector<Block> written_;
};

/// Stores partitions of a kept node that a later stage cannot compute in passing.
class StoreStage final : public Stage {
 public:
  StoreStage(Node& node, std::vector<int> partitions);

  std::vector<TaskSpec> missing_tasks() override;
  void run(TaskReport& report, RunningTask& task) override;

 private:
  std::vector<int> partitions_;
};

/// Runs an action on some consecutive partitions, and brings every rank their results.
class ResultStage final : public Stage {
 public:
  /// Gives a summary. What it adds to `rows` is kept even if it then throws.
  using Work = std::function<std::string(int partition, Task& task, RowSink* rows)>;

  struct Result {
    std::string summary;
    RunsPtr rows;
    std::optional<JobError> error;
  };

  /// `row_type` is null if the work gives no rows.
  ResultStage(Node& node, std::string label, int first, int end, const Type* row_type, Work work);

  std::vector<TaskSpec> missing_tasks() override;
  void run(TaskReport& report, RunningTask& task) override;
  /// Few rows go to every rank with the reports, which saves the rounds of an exchange.
  std::string describe_output(bool all_succeeded) override;
  void record_output(int rank, std::string_view description) override;
  void record(std::span<TaskReport> reports) override;
  void conclude() override;

  /// In order, up to and including the first that holds an error.
  std::vector<Result> take_results();

 private:
  struct Slot {
    Result result;
    int holder = -1;
    MapOutput local;
    bool is_everywhere = false;  // Every rank has it as `local`.
  };

  std::span<Slot> wanted_slots();

  int first_;
  const Type* row_type_;
  Work work_;
  std::vector<Slot> slots_;
};

}  // namespace pipec::rt
