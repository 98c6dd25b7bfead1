#pragma once

#include <cstddef>
#include <vector>

#include "runtime/shuffle/group_table.h"

namespace pipec::rt {

/// Groups one pile after another. A pile that its hot keys make too heavy for memory is grouped a stretch of
/// keys at a time, which gives the same rows in the same order.
class Grouper {
 public:
  /// `pairs` has the type of each side.
  Grouper(const Type* key, std::vector<const Type*> pairs, RowSink& sink);

  static std::size_t weigh(const Pile& pile) { return pile.weight(0) + pile.weight(1); }
  /// Gives false if the sink stopped.
  bool group(const Pile& pile);

 private:
  int sides() const { return static_cast<int>(pairs_.size()); }
  bool group_in_memory(const Pile& pile);
  bool group_by_stretches(const Pile& pile);
  bool push_huge_group(const Word* key, const Pile& pile);

  const Type* key_;
  std::vector<const Type*> pairs_;
  GroupTable table_;
  RowSink& sink_;
  std::size_t limit_ = task_memory_limit();
};

}  // namespace pipec::rt
