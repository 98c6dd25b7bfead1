#include "runtime/shuffle/keyed_node.h"

#include <algorithm>
#include <bit>
#include <unordered_set>
#include <utility>

#include "runtime/abi/entry_points.h"

namespace pipec::rt {
namespace {

constexpr std::int64_t kCheapPairs = 1 << 18;
constexpr std::int64_t kFewestMapTasks = 64;
constexpr std::int64_t kMostMapTasks = 1024;
constexpr int kMostAutomaticPartitions = 2048;
/// A scatter slows down once the tails of its buckets outgrow the cache.
constexpr std::int64_t kMostBuckets = 1024;
constexpr std::int64_t kUsualPartitionBytes = 16 << 20;
constexpr std::int64_t kLargePartitionBytes = 64 << 20;

/// How many partitions a node's data calls for. Sources add up, but of earlier shuffles only the widest
/// counts: otherwise a loop that unites its state with something made from it would double its partitions
/// each round.
int natural_partitions(const Node& node) {
  std::int64_t of_sources = 0;
  std::int64_t of_shuffles = 0;
  std::int64_t of_bytes = 0;  // A source that cannot be cut, such as a compressed file, may call for more.
  std::vector<const Node*> pending = {&node};
  std::unordered_set<const Node*> seen = {&node};
  while (!pending.empty()) {
    const Node* next = pending.back();
    pending.pop_back();
    if (next->parents.empty()) {
      of_sources += next->partitions;
      of_bytes += likely_bytes(*next) / kLargePartitionBytes;
    } else if (dynamic_cast<const KeyedNode*>(next) != nullptr ||
               (next->partitions > 0 && !next->needs(0).shuffles.empty())) {
      of_shuffles = std::max<std::int64_t>(of_shuffles, next->partitions);
    } else {
      for (const NodePtr& parent : next->parents) {
        if (seen.insert(parent.get()).second) pending.push_back(parent.get());
      }
    }
  }
  const std::int64_t of_lineage = std::min<std::int64_t>(std::max(of_sources, of_shuffles), node.partitions);
  return static_cast<int>(std::min<std::int64_t>(std::max(of_lineage, of_bytes), kMostAutomaticPartitions));
}

/// A parent's own partitioning spares it a shuffle, so it wins unless it is far too coarse for the others.
int automatic_partitions(const std::vector<NodePtr>& parents) {
  constexpr int kTooCoarse = 4;
  int natural = 1;
  int placed = 0;
  for (const NodePtr& parent : parents) {
    natural = std::max(natural, natural_partitions(*parent));
    if (parent->hash_partitioned) placed = std::max(placed, parent->partitions);
  }
  return placed * kTooCoarse > natural ? placed : natural;
}

}  // namespace

std::int64_t likely_bytes(const Node& node) {
  const std::int64_t bytes = node.estimated_bytes();
  return bytes >= 0 ? bytes : node.partitions * kUsualPartitionBytes;
}

KeyShuffle::KeyShuffle(NodePtr rows, KeyLayout layout, bool moves_rows)
    : layout_(layout), moves_rows_(moves_rows) {
  input = std::move(rows);
  partitions = layout.partitions;
  buckets_per_partition = layout.buckets;
  // Each pair of a map task and a partition costs time even if it has no row, so only much data gets many.
  const std::int64_t tasks =
      std::clamp(std::max(kCheapPairs / partitions, likely_bytes(*input) / kUsualPartitionBytes),
                 kFewestMapTasks, kMostMapTasks);
  inputs_per_task = static_cast<int>(std::max<std::int64_t>(1, (input->partitions + tasks - 1) / tasks));
}

std::unique_ptr<MapWriter> KeyShuffle::open(int /*first_input_partition*/) const {
  return make_writer(layout_.of_all());
}

void KeyShuffle::add_needs(int partition, Needs& needs) const {
  if (!moves_rows_) {
    needs.parents.push_back({input.get(), partition});
  } else if (std::ranges::find(needs.shuffles, this) == needs.shuffles.end()) {
    needs.shuffles.push_back(this);
  }
}

void KeyShuffle::collect(int partition, Task& task, int side, Pile& pile) const {
  std::vector<MapOutput> outputs;
  if (moves_rows_) {
    outputs = task.fetch(*this, partition);
  } else {
    const std::unique_ptr<MapWriter> writer = make_writer(layout_.of_one_partition());
    task.read(*input, partition, demand, *writer);
    outputs.push_back(writer->finish());
  }
  std::vector<Pile::Input> inputs;
  for (MapOutput& output : outputs) {
    for (std::size_t i = 0; i < output.size(); ++i)
      inputs.push_back({std::move(output[i]), side_of(i, side)});
  }
  pile.append(inputs, buckets_of(moves_rows_ ? partition : 0));
}

KeyedNode::KeyedNode(std::string label, const Type* row_type, std::vector<NodePtr> parents,
                     std::int64_t partitions, Site site)
    : Node(std::move(label), row_type, std::move(parents), site), requested_partitions_(partitions) {
  check_partition_count(partitions, site);
}

bool KeyedNode::chooses_partitions() const {
  return requested_partitions_ == kAutomatic;
}

void KeyedNode::plan_layout() {
  partitions = chooses_partitions() ? automatic_partitions(parents) : static_cast<int>(requested_partitions_);
  hash_partitioned = true;

  // The greatest, not the sum, and capped, so that estimates do not grow around a loop.
  constexpr std::int64_t kGreatestEstimate = std::int64_t{1} << 50;
  for (const NodePtr& parent : parents) estimated_bytes_ = std::max(estimated_bytes_, likely_bytes(*parent));
  estimated_bytes_ = std::min(estimated_bytes_, kGreatestEstimate);

  const std::int64_t wanted = std::min<std::int64_t>(2 * estimated_bytes_ / kIdealPile, kMostBuckets);
  layout_ = {partitions,
             std::bit_floor(static_cast<std::uint32_t>(std::max<std::int64_t>(wanted / partitions, 1)))};
}

}  // namespace pipec::rt
