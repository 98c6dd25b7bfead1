// Runs this rank's share of a stage's tasks on its threads.
#pragma once

#include <span>
#include <vector>

#include "runtime/schedule/stage.h"

namespace pipec::rt {

/// Gives the reports of the tasks that ran to their end or to an error. Tasks start in order, and those after
/// one that fails are cancelled.
std::vector<TaskReport> run_own_tasks(Stage& stage, std::span<const TaskSpec> tasks, StageControl& control);

/// The exception being handled, as the job's error.
JobError current_error();

}  // namespace pipec::rt
