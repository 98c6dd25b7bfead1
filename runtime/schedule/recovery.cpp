#include "runtime/schedule/recovery.h"

#include <fmt/format.h>

#include <algorithm>

#include "runtime/cluster/cluster.h"
#include "runtime/cluster/launcher_link.h"

namespace pipec::rt {
namespace {

constexpr int kDeathsToSuspect = 2;
constexpr int kDeathsToGiveUp = 4;

JobError poison_error(const Stage& stage, int partition, int deaths) {
  JobError error(fmt::format("partition {} of `{}` has killed each of the {} ranks that tried it", partition,
                             stage.node.label, deaths),
                 stage.node.site);
  error.notes.emplace_back(
      "hint: it may need more memory than a host has, or run a program that kills its parent");
  return error;
}

}  // namespace

void Recovery::notice_losses() {
  if (losses_.size() + cluster().living().size() == static_cast<std::size_t>(cluster().size())) return;
  for (int rank = 0; rank < cluster().size(); ++rank) {
    if (!cluster().is_living(rank) && !std::ranges::contains(losses_, rank, &Loss::rank)) {
      losses_.push_back({rank, cluster().microseconds()});
    }
  }
  for (const auto& [id, dataset] : active_datasets()) {
    remember_lost_partitions(*dataset);
    dataset->forget_dead_ranks();
  }
}

void Recovery::remember_lost_partitions(const Dataset& dataset) {
  const auto is_living = [](int rank) { return cluster().is_living(rank); };
  for (std::size_t i = 0; i < dataset.blocks.size(); ++i) {
    const Block& block = dataset.blocks[i];
    if (!block.exists() || std::ranges::any_of(block.holders, is_living)) continue;
    const std::size_t loss = loss_of(block.holders.front());
    if (block.inputs.empty()) to_rebuild_[{dataset.id, static_cast<int>(i)}] = loss;
    for (const int input : block.inputs) to_rebuild_[{dataset.id, input}] = loss;
  }
}

std::size_t Recovery::loss_of(int rank) const {
  return std::ranges::find(losses_, rank, &Loss::rank) - losses_.begin();
}

void Recovery::isolate_suspect(Stage& stage, std::vector<TaskSpec>& tasks) {
  if (deaths_.empty()) return;
  const bool is_last_rank = cluster().living().size() == 1;
  LauncherLink* launcher = cluster().launcher();
  for (const TaskSpec task : tasks) {
    const auto found = deaths_.find({stage.target().id, task.partition});
    if (found == deaths_.end()) continue;
    const int deaths = found->second;
    if (deaths < kDeathsToSuspect && !(is_last_rank && launcher != nullptr)) continue;

    // Should the last rank die too, only our launcher would say so: mpirun calls that a success.
    const bool is_too_risky = is_last_rank && launcher == nullptr && deaths == kDeathsToGiveUp - 1;
    if (deaths >= kDeathsToGiveUp || is_too_risky) throw poison_error(stage, task.partition, deaths);
    if (is_last_rank && launcher != nullptr) {
      launcher->send(LauncherFrame::Kind::kLastWords, 0,
                     poison_error(stage, task.partition, deaths + 1).render());
      has_last_words_ = true;
    }
    tasks = {task};
    return;
  }
}

void Recovery::record(Stage& stage, std::span<const TaskSpec> tasks, std::span<TaskReport> reports) {
  if (losses_.empty()) return;
  if (std::exchange(has_last_words_, false)) cluster().launcher()->send(LauncherFrame::Kind::kLastWords);

  const std::int64_t target = stage.target().id;
  for (TaskReport& report : reports) {
    deaths_.erase({target, report.spec.partition});
    for (int i = 0; i < report.spec.count; ++i)
      report.rebuilt |= count_if_rebuilt({target, report.spec.partition + i});
    for (const TaskReport::Stored& stored : report.stored)
      report.rebuilt |= count_if_rebuilt({stored.dataset, stored.partition});
  }
  for (const TaskSpec& task : tasks) {
    if (cluster().is_living(task.rank)) continue;
    ++deaths_[{target, task.partition}];
    for (int i = 0; i < task.count; ++i) to_rebuild_[{target, task.partition + i}] = loss_of(task.rank);
  }
}

bool Recovery::count_if_rebuilt(Partition partition) {
  const auto lost = to_rebuild_.extract(partition);
  if (lost) ++losses_[lost.mapped()].rebuilt_partitions;
  return !lost.empty();
}

}  // namespace pipec::rt
