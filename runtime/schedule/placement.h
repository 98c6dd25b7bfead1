// Decides where a stage's tasks run, by walking lineage back from each to what is stored.
#pragma once

#include <memory>
#include <vector>

#include "runtime/schedule/delivery.h"
#include "runtime/schedule/stage.h"

namespace pipec::rt {

struct Placement {
  /// If there are any, they must run first, and the rest is void.
  std::vector<std::unique_ptr<Stage>> prerequisites;
  std::vector<Delivery> deliveries;
  /// Every node and shuffle that the tasks will touch, by id.
  std::vector<Dataset*> touched;
  /// Those among them whose stored rows they will read.
  std::vector<Dataset*> read;
};

/// Gives each task a rank. The outcome depends only on the directory, so every rank finds the same.
Placement place_tasks(Stage& stage, std::vector<TaskSpec>& tasks);

}  // namespace pipec::rt
