// The scheduler's directory of what is stored and on which ranks. It changes only by what rounds of the
// cluster have told everyone, so all ranks hold the same directory and make the same plans from it.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <vector>

#include "runtime/schedule/node.h"

namespace pipec::rt {

/// Rows that one task wrote.
struct Block {
  std::vector<int> holders;  // Empty if it was never written, or is lost.
  MapOutput local;           // If this rank is a holder.
  std::int64_t rows = 0;
  std::int64_t bytes = 0;
  std::vector<int> inputs;  // Of a map task's block: the partitions that it stands for.
  bool evictable = false;

  static Block of(MapOutput output);
  bool exists() const { return !holders.empty(); }
  bool is_held_by(int rank) const;
};

/// A node or a shuffle, as something that may have Blocks.
struct Dataset : std::enable_shared_from_this<Dataset> {
  Dataset();
  Dataset(const Dataset&) = delete;
  virtual ~Dataset();

  /// Whether all its rows can be had without running a task.
  virtual bool is_complete() const = 0;
  /// Whether what any one rank has of it could be had from others.
  virtual bool is_durable() const = 0;
  /// What its rows are made from.
  virtual const std::vector<Dataset*>& sources() = 0;
  /// Frees what only served its readers, and is of no use to recovery.
  virtual void drop_derived() = 0;
  /// Frees its Blocks. Lineage can still bring them back.
  virtual void drop();
  virtual void forget_dead_ranks();

  void activate();

  const std::int64_t id;  // The same on every rank.
  std::vector<Block> blocks;
  /// The stages that a loss would run again to rebuild it, going back to what is durable.
  int replay_depth = 0;
  /// The bytes of the shuffles that are kept for that replay.
  std::int64_t replay_bytes = 0;
  std::int64_t last_used = 0;  // The number of a stage.
  std::int64_t mark = 0;       // Of the last collection that reached it.
};

/// Those that a stage has used since they were last dropped, by id.
std::map<std::int64_t, Dataset*>& active_datasets();
/// The nodes that the program holds as RDD values, by id.
std::map<std::int64_t, NodeState*>& held_nodes();
/// Makes an RDD value, and all its copies, stand for another node with the same rows.
void rebind_rdd(const Reference& rdd, NodePtr node);

enum class Storage : std::uint8_t { kNone, kMemoryOnly, kMemoryAndDisk, kDiskOnly };

struct NodeState final : Dataset {
  explicit NodeState(Node& node) : node(node) {}

  bool is_complete() const override;
  bool is_durable() const override;
  const std::vector<Dataset*>& sources() override;
  void drop_derived() override { node.forget(); }

  /// Whether it has a Block for each partition that was computed.
  bool is_kept() const { return storage != Storage::kNone || breaks_chain; }
  const Block* block_of(int partition) const;
  bool reads_shuffle();
  /// A checkpoint keeps the storage that it has.
  void set_storage(Storage wanted, bool copied);
  /// Lets go of the node's parents.
  void forget_sources();

  Node& node;
  int handles = 0;
  std::vector<std::shared_ptr<const Shuffle>> reusable_shuffles;  // While there are handles.
  bool is_planning = false;
  bool planned = false;
  Storage storage = Storage::kNone;
  bool wants_copy = false;
  bool checkpointed = false;
  bool can_be_cut = false;  // See checkpoint.h.
  bool is_cut = false;      // Its Blocks are all that is left of it.
  /// It has a stage of its own, so that a task never nests too many narrow nodes.
  bool breaks_chain = false;
  std::int64_t parents_bytes = -1;

 private:
  std::vector<Dataset*> sources_;
  bool sources_are_final_ = false;
};

/// Rises whenever a node starts or stops being kept.
std::int64_t& storage_epoch();

}  // namespace pipec::rt
