#include "runtime/schedule/dataset.h"

#include <algorithm>
#include <utility>

#include "runtime/cluster/cluster.h"
#include "runtime/schedule/shuffle_state.h"

namespace pipec::rt {
namespace {

std::int64_t next_id = 0;

}  // namespace

std::map<std::int64_t, Dataset*>& active_datasets() {
  static auto* const datasets = new std::map<std::int64_t, Dataset*>();
  return *datasets;
}

std::map<std::int64_t, NodeState*>& held_nodes() {
  static auto* const nodes = new std::map<std::int64_t, NodeState*>();
  return *nodes;
}

std::int64_t& storage_epoch() {
  static std::int64_t epoch = 0;
  return epoch;
}

Block Block::of(MapOutput output) {
  Block block;
  for (const RunsPtr& runs : output) {
    block.rows += static_cast<std::int64_t>(runs->rows(runs->all()));
    block.bytes += static_cast<std::int64_t>(runs->bytes(runs->all()));
  }
  block.local = std::move(output);
  return block;
}

bool Block::is_held_by(int rank) const {
  return std::ranges::contains(holders, rank);
}

Dataset::Dataset() : id(next_id++) {}

Dataset::~Dataset() {
  active_datasets().erase(id);
}

void Dataset::activate() {
  active_datasets().emplace(id, this);
}

void Dataset::drop() {
  blocks = std::vector<Block>();  // With its room, since a long lineage may keep this for ever.
  replay_depth = 0;
  active_datasets().erase(id);
}

void Dataset::forget_dead_ranks() {
  for (Block& block : blocks) {
    std::erase_if(block.holders, [](int rank) { return !cluster().is_living(rank); });
  }
}

bool NodeState::is_durable() const {
  return is_complete() &&
         std::ranges::all_of(blocks, [](const Block& block) { return block.holders.size() > 1; });
}

bool NodeState::is_complete() const {
  return !blocks.empty() && std::ranges::all_of(blocks, &Block::exists);
}

const Block* NodeState::block_of(int partition) const {
  return !blocks.empty() && blocks[partition].exists() ? &blocks[partition] : nullptr;
}

const std::vector<Dataset*>& NodeState::sources() {
  if (sources_are_final_) return sources_;
  std::vector<Dataset*> found;
  const auto add = [&](Dataset* source) {
    if (found.empty() || found.back() != source) found.push_back(source);
  };
  if (planned) {
    for (int partition = 0; partition < node.partitions; ++partition) {
      const Needs needs = node.needs(partition);
      for (const Needs::Partition& parent : needs.parents) add(parent.node->state.get());
      for (const Shuffle* shuffle : needs.shuffles) add(&ShuffleState::of(*shuffle));
    }
  } else {
    for (const NodePtr& parent : node.parents) add(parent->state.get());
  }
  std::ranges::sort(found, {}, &Dataset::id);
  found.erase(std::ranges::unique(found).begin(), found.end());
  sources_are_final_ = planned;
  sources_ = std::move(found);
  return sources_;
}

void NodeState::forget_sources() {
  sources_.clear();
  sources_are_final_ = true;
  node.parents.clear();
}

void NodeState::set_storage(Storage wanted, bool copied) {
  if (checkpointed) return;
  storage = wanted;
  wants_copy = copied;
  if (storage == Storage::kNone) blocks.clear();
  if (storage != Storage::kMemoryOnly || wants_copy) {
    for (Block& block : blocks) block.evictable = false;
  }
  ++storage_epoch();
}

bool NodeState::reads_shuffle() {
  return std::ranges::any_of(sources(),
                             [](Dataset* source) { return dynamic_cast<ShuffleState*>(source) != nullptr; });
}

}  // namespace pipec::rt
