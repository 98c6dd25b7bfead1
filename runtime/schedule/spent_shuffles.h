#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/schedule/placement.h"
#include "runtime/schedule/shuffle_state.h"

namespace pipec::rt {

/// The large shuffles that a stage reads for the last time, since it puts their rows in a cache or in another
/// shuffle. It frees their pages as tasks end, so that the stage's output reuses that memory, and drops the
/// rest when it is destroyed. With several ranks it does nothing, as another may yet ask for those rows.
class SpentShuffles {
 public:
  /// `roots` gives those for `drop_unreachable`. `cache_room` is what caches that may not spill have left.
  SpentShuffles(Stage& stage, const Placement& placement, std::size_t task_count,
                const std::function<std::vector<Dataset*>()>& roots, std::int64_t cache_room);
  SpentShuffles(const SpentShuffles&) = delete;
  ~SpentShuffles();

  /// Called on workers, with the task's place in the stage.
  void note_end(std::size_t task, const TaskReport& report);

 private:
  struct Spent {
    std::shared_ptr<ShuffleState> state;
    std::vector<int> readers;  // The task of each partition.
    std::size_t partitions_read = 0;
    Runs::Pages pages;  // Not yet freed. Those that end in the earliest bucket are last.
    bool has_holes = false;
  };

  void free_read_pages(Spent& spent) const;

  std::vector<Spent> spent_;
  std::vector<std::int64_t> caches_;  // That each task must store a partition of.
  std::mutex mutex_;
  std::vector<bool> has_ended_;
};

}  // namespace pipec::rt
