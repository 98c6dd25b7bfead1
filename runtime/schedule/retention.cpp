#include "runtime/schedule/retention.h"

#include <algorithm>

#include "runtime/cluster/cluster.h"

namespace pipec::rt {
namespace {

/// One stage in this many has its output copied, in a long chain of them.
constexpr int kMaxReplayDepth = 8;

std::int64_t collections = 0;

bool stands_alone(const Dataset& dataset) {
  return cluster().can_recover() ? dataset.is_durable() : dataset.is_complete();
}

std::size_t mark(std::vector<Dataset*> open) {
  std::size_t marked = 0;
  while (!open.empty()) {
    Dataset& dataset = *open.back();
    open.pop_back();
    if (std::exchange(dataset.last_marked, collections) == collections) continue;
    ++marked;
    if (!stands_alone(dataset)) open.insert(open.end(), dataset.sources().begin(), dataset.sources().end());
  }
  return marked;
}

bool may_be_reused(const Dataset& dataset) {
  const auto* state = dynamic_cast<const ShuffleState*>(&dataset);
  return state != nullptr && state->reusable && state->shuffle.input->state->last_marked == collections;
}

}  // namespace

std::size_t drop_unreachable(std::vector<Dataset*> roots) {
  ++collections;
  for (const auto& [id, node] : held_nodes()) roots.push_back(node);
  const std::size_t marked = mark(std::move(roots));

  // Dropping one may destroy others, which it alone kept alive.
  std::vector<std::weak_ptr<Dataset>> unreachable;
  for (const auto& [id, dataset] : active_datasets()) {
    if (dataset->last_marked != collections && !may_be_reused(*dataset)) {
      unreachable.push_back(dataset->weak_from_this());
    }
  }
  for (const auto& candidate : unreachable) {
    if (const auto dataset = candidate.lock()) dataset->drop();
  }
  return marked;
}

void secure(Dataset& target, const Placement& placement) {
  if (!cluster().can_recover()) return;
  int depth = 1;
  for (const Dataset* input : placement.read) {
    if (!input->is_durable()) depth = std::max(depth, input->replay_depth + 1);
  }

  std::vector<Dataset*> datasets = placement.touched;
  if (!std::ranges::contains(datasets, &target)) datasets.push_back(&target);
  for (Dataset* dataset : datasets) {
    if (dataset->blocks.empty()) continue;
    if (!std::ranges::contains(placement.read, dataset)) dataset->replay_depth = depth;
    const auto* node = dynamic_cast<const NodeState*>(dataset);
    if (dataset->replay_depth >= kMaxReplayDepth || (node != nullptr && node->wants_copy))
      replicate(*dataset);
  }
}

std::int64_t evictable_bytes(const Dataset& dataset) {
  std::int64_t bytes = 0;
  for (const Block& block : dataset.blocks)
    bytes += block.evictable && !block.local.empty() ? block.bytes : 0;
  return bytes;
}

std::vector<std::int64_t> choose_evictions(std::int64_t room, std::int64_t now) {
  std::vector<const Dataset*> idle;
  for (const auto& [id, dataset] : active_datasets()) {
    if (dataset->last_used != now && !dataset->blocks.empty()) idle.push_back(dataset);
  }
  std::ranges::sort(idle, std::greater(), &Dataset::last_used);

  std::vector<std::int64_t> evicted;
  for (const Dataset* dataset : idle) {
    const std::int64_t bytes = evictable_bytes(*dataset);
    room -= bytes;
    if (bytes > 0 && room < 0) evicted.push_back(dataset->id);
  }
  return evicted;
}

void record_eviction(std::int64_t dataset, int rank) {
  for (Block& block : active_datasets().at(dataset)->blocks) {
    if (!block.evictable) continue;
    std::erase(block.holders, rank);
    if (rank == cluster().rank()) block.local.clear();
  }
}

}  // namespace pipec::rt
