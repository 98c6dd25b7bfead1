#include "runtime/schedule/spent_shuffles.h"

#include <algorithm>
#include <utility>

#include "runtime/cluster/cluster.h"
#include "runtime/memory/page.h"
#include "runtime/schedule/retention.h"

namespace pipec::rt {
namespace {

/// A smaller shuffle is not worth the walk through the lineage.
constexpr std::int64_t kSmallestBytes = 32 << 20;

std::int64_t bytes_of(const Dataset& dataset) {
  std::int64_t bytes = 0;
  for (const Block& block : dataset.blocks) bytes += block.bytes;
  return bytes;
}

/// The task that reads each partition. It is empty unless each has one, and has not been read before.
std::vector<int> sole_readers(const ShuffleState& state, const Placement& placement) {
  constexpr int kNone = -1;
  std::vector<int> readers(state.shuffle.partitions, kNone);
  for (const Delivery& delivery : placement.deliveries) {
    if (delivery.dataset == &state) readers[delivery.partition] = delivery.sole_reader.value_or(kNone);
  }
  if (std::ranges::contains(readers, kNone)) readers.clear();
  return readers;
}

std::uint32_t last_bucket(const std::shared_ptr<Page>& page) {
  return page->slices().end[-1].bucket;
}

Runs::Pages pages_by_last_bucket(const ShuffleState& state) {
  Runs::Pages pages;
  for (const Block& block : state.blocks) {
    for (const RunsPtr& runs : block.local) pages.append_range(runs->pages());
  }
  std::ranges::sort(pages, std::greater(), last_bucket);
  return pages;
}

}  // namespace

SpentShuffles::SpentShuffles(Stage& stage, const Placement& placement, std::size_t task_count,
                             const std::function<std::vector<Dataset*>()>& roots, std::int64_t cache_room)
    : has_ended_(task_count) {
  if (cluster().size() > 1) return;
  std::vector<Dataset*> candidates;
  std::int64_t bytes = 0;
  for (Dataset* dataset : placement.read) {
    if (dynamic_cast<ShuffleState*>(dataset) == nullptr) continue;
    candidates.push_back(dataset);
    bytes += bytes_of(*dataset);
  }
  if (bytes < kSmallestBytes) return;

  std::vector<const Dataset*> completed;
  if (dynamic_cast<ShuffleState*>(&stage.target()) != nullptr) completed.push_back(&stage.target());
  for (const Dataset* dataset : placement.touched) {
    const auto* node = dynamic_cast<const NodeState*>(dataset);
    if (node == nullptr || !node->is_kept() || node->is_complete()) continue;
    if (node->storage == Storage::kMemoryOnly && bytes > cache_room) continue;
    completed.push_back(node);
    caches_.push_back(node->id);
  }
  if (completed.empty()) return;

  for (Dataset* dataset : unwanted_after(completed, roots(), std::move(candidates))) {
    auto state = std::static_pointer_cast<ShuffleState>(dataset->shared_from_this());
    std::vector<int> readers = sole_readers(*state, placement);
    if (readers.empty()) continue;
    spent_.push_back({.state = state, .readers = std::move(readers), .pages = pages_by_last_bucket(*state)});
  }
}

SpentShuffles::~SpentShuffles() {
  for (const Spent& spent : spent_) {
    if (spent.has_holes) spent.state->drop();
  }
}

void SpentShuffles::note_end(std::size_t task, const TaskReport& report) {
  if (spent_.empty() || report.error) return;
  // A task that stops early stores nothing, and then the shuffle will be needed again.
  for (const std::int64_t cache : caches_) {
    if (!std::ranges::contains(report.stored, cache, &TaskReport::Stored::dataset)) return;
  }
  const std::scoped_lock lock(mutex_);
  has_ended_[task] = true;
  for (Spent& spent : spent_) free_read_pages(spent);
}

void SpentShuffles::free_read_pages(Spent& spent) const {
  while (spent.partitions_read < spent.readers.size() && has_ended_[spent.readers[spent.partitions_read]]) {
    ++spent.partitions_read;
  }
  const std::size_t buckets_read = spent.partitions_read * spent.state->shuffle.buckets_per_partition;
  for (; !spent.pages.empty() && last_bucket(spent.pages.back()) < buckets_read; spent.pages.pop_back()) {
    spent.pages.back()->discard();
    spent.has_holes = true;
  }
}

}  // namespace pipec::rt
