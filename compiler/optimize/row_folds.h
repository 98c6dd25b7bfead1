#pragma once

#include <optional>
#include <unordered_set>
#include <vector>

#include "compiler/lineage/ir.h"

namespace pipec::ir {

/// An inner loop that folds one row of a matrix into Floats, in an outer loop over the rows.
struct RowFold {
  Instruction* fold;    // The block around the inner loop.
  Instruction* outer;   // The loop over the rows.
  Instruction* repeat;  // The outermost loop or lineage node in which the matrix does not change.
  Reg matrix;
  Reg row_index;
  Reg row;
  Regs variables;                   // That the fold assigns and that are declared outside it.
  std::unordered_set<Reg> varying;  // From row to row.
  std::unordered_set<Reg> assigned;

  /// Where the outer loop only seeks the row whose one sum has the least rank.
  struct Search {
    Reg flip;
    Reg end;               // Of the outer loop's counter.
    Instruction* advance;  // The copy to that counter.
  };
  std::optional<Search> search;
};

/// Those that give the same Floats if they run for several rows at once, one in each lane of a vector.
std::vector<RowFold> find_row_folds(Module& module, Region& region);

}  // namespace pipec::ir
