// How rows move between operators: pushed downstream in batches, with what is needed of them told upstream.
#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "runtime/abi/kernel.h"
#include "runtime/abi/type.h"
#include "runtime/abi/value.h"

namespace pipec::rt {

/// Producers aim at this many rows a batch, which keeps a batch in cache. Consumers take any count.
inline constexpr std::size_t kBatchRows = 512;

/// Rows side by side, each `Type::words` long. They and all they point to are valid only during the call that
/// passes them. Where batches are cut must never change a result.
struct Batch {
  const Word* rows;
  std::size_t count;
};

/// The same, leaf by leaf: the values of leaf i lie side by side at `leaves[i]`.
struct ColumnBatch {
  const Word* const* leaves;
  std::size_t count;
};

class RowSink {
 public:
  virtual ~RowSink() = default;
  /// Gives false when it wants no more rows. A producer that meets an error first pushes the rows before it.
  virtual bool push(Batch batch) = 0;

  /// A sink that is quicker with columns takes those as well.
  virtual bool takes_columns() const { return false; }
  virtual bool push_columns(ColumnBatch /*batch*/) { __builtin_trap(); }
};

/// What a consumer needs of its input. A producer is free to ignore it.
struct Demand {
  struct Condition {
    int leaf;
    Comparison comparison;
    const Word* operand;
  };

  std::string used_leaves;            // '1' or '0' for each; empty means all. An unused leaf may be zero.
  std::vector<Condition> conditions;  // Rows that fail one may be dropped.
  bool order_matters = true;          // If not, the consumer's result is the same for rows in any order.

  bool uses(std::size_t leaf) const { return used_leaves.empty() || used_leaves[leaf] == '1'; }
};

}  // namespace pipec::rt
