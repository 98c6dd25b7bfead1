#include "runtime/schedule/waves.h"

#include <algorithm>

#include "runtime/cluster/cluster.h"
#include "runtime/schedule/capacity.h"
#include "runtime/schedule/shuffle_state.h"

namespace pipec::rt {
namespace {

// Ranks wait for each other after every wave, so waves are few, and long enough for their tasks to even out.
constexpr std::int64_t kMostWaves = 8;
constexpr std::int64_t kLeastTasksPerThread = 2;

bool can_be_lent(const Delivery& delivery) {
  const auto* state = dynamic_cast<const ShuffleState*>(delivery.dataset);
  return state != nullptr && delivery.sole_reader && !state->reusable && !state->has_lent(delivery.partition);
}

std::int64_t count_waves(std::size_t tasks, std::span<const Delivery> deliveries) {
  std::int64_t bytes = 0;
  for (const Delivery& delivery : deliveries) {
    if (!can_be_lent(delivery)) continue;
    const auto& state = static_cast<const ShuffleState&>(*delivery.dataset);
    bytes += state.bytes_written() / state.shuffle.partitions;
  }
  const std::int64_t ranks = std::ssize(cluster().living());
  const std::int64_t received_by_each = bytes / ranks * (ranks - 1) / ranks;
  const std::int64_t tasks_of_thread = static_cast<std::int64_t>(tasks) / ranks / capacity().most_threads;
  return std::min(
      {kMostWaves, tasks_of_thread / kLeastTasksPerThread, received_by_each / capacity().notable_bytes()});
}

}  // namespace

std::vector<Wave> plan_waves(std::span<const TaskSpec> tasks, std::vector<Delivery>& deliveries) {
  std::vector<Wave> waves(std::max<std::int64_t>(count_waves(tasks.size(), deliveries), 1));
  std::vector<std::size_t> totals(cluster().size());
  for (const TaskSpec& task : tasks) ++totals[task.rank];

  std::vector<std::size_t> dealt(cluster().size());
  std::vector<Wave*> wave_of_task;
  for (const TaskSpec& task : tasks) {
    wave_of_task.push_back(&waves[dealt[task.rank]++ * waves.size() / totals[task.rank]]);
    if (task.rank == cluster().rank()) ++wave_of_task.back()->own_tasks;
  }
  if (waves.size() == 1) return waves;

  for (const Delivery& delivery : deliveries) {
    if (can_be_lent(delivery)) wave_of_task[*delivery.sole_reader]->loans.push_back(delivery);
  }
  std::erase_if(deliveries, can_be_lent);
  return waves;
}

void end_loans(const Wave& wave) {
  for (const Delivery& loan : wave.loans) {
    static_cast<ShuffleState*>(loan.dataset)->end_loan(loan.partition, loan.rank);
  }
}

}  // namespace pipec::rt
