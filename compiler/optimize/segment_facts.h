// What a row loop needs of its input and does to it, for the runtime and for `pipec explain`.
#pragma once

#include <string>
#include <vector>

#include "compiler/lineage/ir.h"
#include "runtime/abi/kernel.h"

namespace pipec::ir {

/// The fields are those of rt::SegmentPlan.
struct SegmentFacts {
  struct Condition {
    std::size_t leaf;
    rt::Comparison comparison;
    Reg operand;  // A constant or a capture.
  };

  std::string examined_leaves;
  std::vector<std::int64_t> origins;
  std::vector<Condition> conditions;
  bool keeps_keys = false;
  bool keeps_rows = false;
  bool has_effects = false;

  bool reads(std::size_t leaf) const;
};

SegmentFacts facts_of(const Module& module, Instruction& transform);

}  // namespace pipec::ir
