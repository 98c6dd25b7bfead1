// What the nodes that bring equal keys together share: how they choose partitions, and how rows reach them.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "runtime/schedule/node.h"
#include "runtime/shuffle/pile.h"

namespace pipec::rt {

/// Partitions by hash, each of as many buckets.
struct KeyLayout {
  int partitions = 1;
  std::uint32_t buckets = 1;

  Radix of_all() const { return {1, partitions * buckets}; }
  Radix of_one_partition() const { return {static_cast<std::uint32_t>(partitions), buckets}; }
};

/// Brings the rows of a node to the partitions and buckets of their keys. Rows that are in the right
/// partitions already stay there, and are only put in buckets.
class KeyShuffle : public Shuffle {
 public:
  std::unique_ptr<MapWriter> open(int first_input_partition) const final;

  bool moves_rows() const { return moves_rows_; }
  void add_needs(int partition, Needs& needs) const;
  /// Appends a partition's rows to one side of `pile`.
  void collect(int partition, Task& task, int side, Pile& pile) const;

 protected:
  KeyShuffle(NodePtr rows, KeyLayout layout, bool moves_rows);
  virtual std::unique_ptr<MapWriter> make_writer(Radix radix) const = 0;
  /// The side of a pile for the Runs at this place in a map output.
  virtual int side_of(std::size_t /*place*/, int asked_for) const { return asked_for; }

 private:
  KeyLayout layout_;
  bool moves_rows_;
};

/// Whether a node's rows are in the partitions that `layout` gives their keys.
inline bool is_placed(const Node& node, KeyLayout layout) {
  return node.hash_partitioned && node.partitions == layout.partitions;
}

class KeyedNode : public Node {
 public:
  KeyedNode(std::string label, const Type* row_type, std::vector<NodePtr> parents, std::int64_t partitions,
            Site site);

  std::int64_t estimated_bytes() const override { return estimated_bytes_; }

 protected:
  /// Sets `layout_`, `estimated_bytes_`, `partitions` and `hash_partitioned` from the planned parents.
  void plan_layout();
  bool chooses_partitions() const;

  KeyLayout layout_;
  std::int64_t estimated_bytes_ = 0;

 private:
  std::int64_t requested_partitions_;
};

/// A node's estimate of its bytes, or a guess from its partitions.
std::int64_t likely_bytes(const Node& node);

}  // namespace pipec::rt
