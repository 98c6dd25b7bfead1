#pragma once

#include <compare>
#include <memory>
#include <mutex>
#include <optional>

#include "runtime/shuffle/group_table.h"
#include "runtime/shuffle/keyed_node.h"

namespace pipec::rt {

/// Moves pairs as they are: a side of a join or of a grouping.
class PairShuffle final : public KeyShuffle {
 public:
  struct Options {
    bool drops_values = false;
    bool always_moves = false;    // Even rows that are placed, so that they can be measured.
    bool bundles_values = false;  // See value_bundler.h.

    auto operator<=>(const Options&) const = default;
  };

  /// Nodes that ask for the same shuffle share it, so a side that a loop does not change is moved only once.
  static std::shared_ptr<PairShuffle> of(const NodePtr& pairs, KeyLayout layout, Options options);

  PairShuffle(const NodePtr& pairs, KeyLayout layout, Options options);
  ~PairShuffle() override;

  const Type* key_type() const { return row_->parts[0]; }
  const Type* value_type() const { return row_->parts[1]; }

  /// Pushes a partition's rows, bucket by bucket. Gives false if the sink stopped.
  bool read(int partition, Task& task, RowSink& sink) const;
  /// A planned node with the rows as they arrive, or one of `shares` about equal shares of each partition's.
  NodePtr arrivals(Site site, int share = 0, int shares = 1) const;

  /// Runs the map side and, if the rows are few, gives them all to every rank. It is collective.
  bool try_broadcast(Site site);
  /// The rows that were broadcast, built when first asked for.
  const GroupTable& broadcast_table();
  void forget_table() { table_.reset(); }

 private:
  std::unique_ptr<MapWriter> make_writer(Radix radix) const override;

  const Type* row_;
  Options options_;
  std::optional<bool> is_broadcast_;
  RunsPtr broadcast_rows_;
  std::mutex table_mutex_;
  std::optional<GroupTable> table_;
};

}  // namespace pipec::rt
