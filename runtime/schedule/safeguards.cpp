#include "runtime/schedule/safeguards.h"

#include <algorithm>

#include "runtime/cluster/cluster.h"
#include "runtime/schedule/capacity.h"
#include "runtime/schedule/shuffle_state.h"

namespace pipec::rt {
namespace {

// The replay depths from which rows are copied. For a shuffle that is cheap, since most of it has crossed
// between ranks already.
constexpr int kShuffleDepthToCopy = 2;
constexpr int kCacheDepthToCopy = 8;

/// Only a stage that writes a further shuffle has a use for the memory that a copy frees.
bool extends_chain(Stage& stage) {
  return cluster().can_recover() && dynamic_cast<ShuffleState*>(&stage.target()) != nullptr;
}

bool is_notable(std::int64_t bytes) {
  return bytes / std::ssize(cluster().living()) >= capacity().notable_bytes();
}

/// Null unless it is a shuffle that has come so far from what is durable that it should be copied.
const ShuffleState* as_deep_shuffle(const Dataset* dataset) {
  const auto* shuffle = dynamic_cast<const ShuffleState*>(dataset);
  if (shuffle == nullptr || shuffle->is_durable()) return nullptr;
  return shuffle->replay_depth >= kShuffleDepthToCopy ? shuffle : nullptr;
}

bool is_large_and_deep(const Dataset* dataset) {
  const ShuffleState* shuffle = as_deep_shuffle(dataset);
  return shuffle != nullptr && is_notable(shuffle->bytes_written());
}

bool folds_large_shuffle(NodeState& node) {
  return std::ranges::any_of(node.sources(), [](const Dataset* source) {
    return is_large_and_deep(source) && static_cast<const ShuffleState*>(source)->shuffle.folds;
  });
}

bool copy_frees_memory(const Dataset* dataset) {
  const auto* node = dynamic_cast<const NodeState*>(dataset);
  if (node == nullptr || !is_notable(node->replay_bytes)) return false;
  std::int64_t bytes = 0;
  for (const Block& block : node->blocks) bytes += block.bytes;
  return node->is_complete() && !node->is_durable() && bytes + bytes / 2 <= node->replay_bytes;
}

/// What a loss would take to rebuild what a stage writes.
struct Replay {
  explicit Replay(const Placement& placement) {
    std::int64_t bytes_before = 0;
    for (const Dataset* input : placement.read) {
      if (const auto* shuffle = dynamic_cast<const ShuffleState*>(input)) bytes += shuffle->bytes_written();
      if (input->is_durable()) continue;
      depth = std::max(depth, input->replay_depth + 1);
      bytes_before = std::max(bytes_before, input->replay_bytes);
    }
    bytes += bytes_before;
  }

  void assign_to(Dataset& dataset) const {
    dataset.replay_depth = depth;
    dataset.replay_bytes = bytes;
  }

  int depth = 1;
  std::int64_t bytes = 0;
};

}  // namespace

bool mark_waypoints(Stage& stage, const Placement& placement) {
  if (!extends_chain(stage) || std::ranges::none_of(placement.read, is_large_and_deep)) return false;
  bool marked = false;
  for (Dataset* dataset : placement.touched) {
    auto* node = dynamic_cast<NodeState*>(dataset);
    if (node == nullptr || node->breaks_chain || !node->blocks.empty()) continue;
    if (node->storage == Storage::kNone && !folds_large_shuffle(*node)) continue;
    node->breaks_chain = true;
    ++storage_epoch();
    marked = true;
  }
  return marked;
}

std::vector<Dataset*> inputs_to_copy(Stage& stage, const Placement& placement) {
  if (!extends_chain(stage)) return {};
  std::vector<Dataset*> chosen = placement.read;
  std::erase_if(chosen,
                [](const Dataset* input) { return !as_deep_shuffle(input) && !copy_frees_memory(input); });
  return chosen;
}

void secure_outputs(Dataset& target, const Placement& placement) {
  if (!cluster().can_recover()) return;
  const Replay replay(placement);
  if (!std::ranges::contains(placement.read, &target)) replay.assign_to(target);
  for (Dataset* dataset : placement.touched) {
    auto* node = dynamic_cast<NodeState*>(dataset);
    if (node == nullptr || node->blocks.empty()) continue;
    if (!std::ranges::contains(placement.read, node)) replay.assign_to(*node);
    if (node->wants_copy || node->replay_depth >= kCacheDepthToCopy) replicate(*node);
  }
}

}  // namespace pipec::rt
