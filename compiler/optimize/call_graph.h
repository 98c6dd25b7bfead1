#pragma once

#include <vector>

#include "compiler/lineage/ir.h"

namespace pipec::ir {

/// Of the functions that the program can reach.
struct CallGraph {
  explicit CallGraph(const Module& module);

  std::vector<std::size_t> callees_first;
  std::vector<std::size_t> call_counts;
  /// Every cycle of calls has at least one such function.
  std::vector<bool> closes_cycle;
};

}  // namespace pipec::ir
