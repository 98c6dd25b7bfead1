// What the scheduler remembers of lost ranks. The rebuilding itself is ordinary scheduling: see stage.h.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "runtime/schedule/stage.h"

namespace pipec::rt {

class Recovery {
 public:
  struct Loss {
    int rank;
    std::int64_t microseconds;
    std::int64_t rebuilt_partitions = 0;
  };

  /// Takes the ranks that have died since the last call out of the directory.
  void notice_losses();

  /// A task that was on several ranks as they died may be what kills them. If there is one, it is left to run
  /// alone, which settles the blame; if it has had its tries, this throws.
  void isolate_suspect(Stage& stage, std::vector<TaskSpec>& tasks);

  /// Takes what became of a stage's tasks.
  void record(Stage& stage, std::span<const TaskSpec> tasks, std::span<TaskReport> reports);

  const std::vector<Loss>& losses() const { return losses_; }

 private:
  using Partition = std::pair<std::int64_t, int>;  // Of the dataset with this id.

  void remember_lost_partitions(const Dataset& dataset);
  std::size_t loss_of(int rank) const;
  bool count_if_rebuilt(Partition partition);

  std::vector<Loss> losses_;
  std::map<Partition, std::size_t> to_rebuild_;  // With the loss that took each.
  std::map<Partition, int> deaths_;              // Of ranks that were given its task.
  bool has_last_words_ = false;
};

}  // namespace pipec::rt
