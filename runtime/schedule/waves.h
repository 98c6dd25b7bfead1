// A large shuffle is read in waves. A rank is lent the rows of its next few tasks, runs them, and takes the
// next rows into the same memory, so the shuffle is held about once and not on both of its sides.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "runtime/schedule/delivery.h"
#include "runtime/schedule/task.h"

namespace pipec::rt {

struct Wave {
  std::size_t own_tasks = 0;    // How many more this rank runs.
  std::vector<Delivery> loans;  // For all ranks.
};

/// Gives at least one wave, and as many on every rank. It moves into them those of `deliveries` that are
/// worth lending: rows that one task needs and that nothing is likely to ask for again.
std::vector<Wave> plan_waves(std::span<const TaskSpec> tasks, std::vector<Delivery>& deliveries);

/// Frees what a wave was lent.
void end_loans(const Wave& wave);

}  // namespace pipec::rt
