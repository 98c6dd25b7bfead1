// A shuffle's part of the directory. Its rows are a grid of Blocks by partitions: a map task's rank holds a
// Block with every partition, and a reading rank holds a Bundle with its partitions of every Block.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "runtime/schedule/dataset.h"

namespace pipec::rt {

/// What one rank has been sent of some partitions.
struct Bundle {
  int holder;
  /// It has every map task's rows, so a task can read it. Otherwise it is a spare, for recovery alone.
  bool is_whole;
  std::vector<MapOutput> local;  // By Block, on the holder.
  std::vector<bool> has_block;   // Empty once map tasks have run again, which renumbers the Blocks.
};

struct ShuffleState final : Dataset {
  explicit ShuffleState(const Shuffle& shuffle);
  static ShuffleState& of(const Shuffle& shuffle);

  bool is_complete() const override;
  bool is_durable() const override { return has_spares; }
  const std::vector<Dataset*>& sources() override { return sources_; }
  void drop_derived() override;
  void drop() override;
  void forget_dead_ranks() override;

  /// Blocks are kept in the order of their inputs.
  void add_block(Block block);
  std::int64_t bytes_written() const { return bytes_written_; }

  std::span<const std::shared_ptr<Bundle>> bundles_of(int partition) const;
  void add_bundle(int partition, std::shared_ptr<Bundle> bundle);
  /// Takes the partition's whole Bundle away from a rank again.
  void end_loan(int partition, int rank);
  bool has_lent(int partition) const { return !lent_.empty() && lent_[partition]; }
  /// The first, or the one on `rank`; or null.
  const Bundle* whole_bundle(int partition, std::optional<int> rank = {}) const;
  const Bundle* bundle_with_block(int partition, std::size_t block) const;

  /// Whether a whole Bundle of the partition can be put together. A lost Block may live on in Bundles.
  bool can_supply(int partition) const;
  /// Gives up on the lost Blocks, so that their map tasks run again.
  void discard_lost_blocks();

  const Shuffle& shuffle;
  bool reusable = false;
  bool has_spares = false;

 private:
  bool has_all_inputs() const;

  std::vector<Dataset*> sources_;
  std::size_t inputs_written_ = 0;
  std::int64_t bytes_written_ = 0;
  std::vector<bool> lent_;
  std::vector<std::size_t> lost_blocks_;
  std::vector<std::vector<std::shared_ptr<Bundle>>> bundles_;  // By partition, once there are any.
};

}  // namespace pipec::rt
