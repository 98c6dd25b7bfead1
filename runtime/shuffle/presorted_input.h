#pragma once

#include <cstddef>

#include "runtime/memory/row_array.h"
#include "runtime/schedule/node.h"
#include "runtime/shuffle/key_order.h"

namespace pipec::rt {

/// The input of a sort that is sorted already, in even partitions, so it needs no shuffle. Only rows that tie
/// with the end of the partition before theirs move there, since equal keys share a partition.
class PresortedInput {
 public:
  /// `ends` has the first and the last key of each partition. The last keys all differ.
  PresortedInput(NodePtr pairs, const KeyOrder& order, const RowArray& ends);

  int partitions() const { return pairs_->partitions; }
  Needs needs(int partition) const;
  /// Gives false if the sink stopped.
  bool read(int partition, Task& task, RowSink& sink) const;

 private:
  const Word* last_key(int partition) const { return ends_.row(2 * partition + 1); }
  bool starts_with_ties(int partition) const;
  std::size_t count_ties(Batch rows, const Word* key) const;

  NodePtr pairs_;
  KeyOrder order_;
  RowArray ends_;
};

}  // namespace pipec::rt
