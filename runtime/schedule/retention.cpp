#include "runtime/schedule/retention.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "runtime/cluster/cluster.h"
#include "runtime/schedule/shuffle_state.h"

namespace pipec::rt {
namespace {

std::int64_t last_mark = 0;

/// Gives a new mark to all that the roots and the program's RDDs are made from, back to what stands alone.
/// Gives the number of datasets marked.
std::int64_t mark(std::vector<Dataset*> open, const std::function<bool(const Dataset&)>& stands_alone) {
  ++last_mark;
  for (const auto& [id, node] : held_nodes()) open.push_back(node);
  std::int64_t marked = 0;
  while (!open.empty()) {
    Dataset& dataset = *open.back();
    open.pop_back();
    if (std::exchange(dataset.mark, last_mark) == last_mark) continue;
    ++marked;
    if (!stands_alone(dataset)) open.append_range(dataset.sources());
  }
  return marked;
}

bool is_wanted(const Dataset& dataset) {
  if (dataset.mark == last_mark) return true;
  if (const auto* node = dynamic_cast<const NodeState*>(&dataset)) return node->is_cut;
  const auto& state = static_cast<const ShuffleState&>(dataset);
  return state.reusable && state.shuffle.input->state->mark == last_mark;
}

}  // namespace

std::int64_t drop_unreachable(const std::vector<Dataset*>& roots) {
  std::int64_t cost = mark(roots, &Dataset::is_complete) + std::ssize(active_datasets());
  // Dropping one may destroy others, which it alone kept alive.
  std::vector<std::weak_ptr<Dataset>> unwanted;
  for (const auto& [id, dataset] : active_datasets()) {
    if (!is_wanted(*dataset)) unwanted.push_back(dataset->weak_from_this());
  }

  if (cluster().can_recover()) cost += mark(roots, &Dataset::is_durable);
  for (const auto& candidate : unwanted) {
    const auto dataset = candidate.lock();
    if (!dataset) continue;
    dataset->drop_derived();
    if (dataset->mark != last_mark) dataset->drop();
  }
  return cost;
}

std::vector<Dataset*> unwanted_after(const std::vector<const Dataset*>& completed,
                                     const std::vector<Dataset*>& roots, std::vector<Dataset*> candidates) {
  mark(roots, [&](const Dataset& dataset) {
    return dataset.is_complete() || std::ranges::contains(completed, &dataset);
  });
  std::erase_if(candidates, [](const Dataset* dataset) { return is_wanted(*dataset); });
  return candidates;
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
