#pragma once

#include <functional>
#include <optional>

#include "compiler/lineage/builder.h"

namespace pipec::ir {

/// The cheap part of a row loop's filters, as straight code. A row that fails it might as well not come.
class RowTest {
 public:
  static std::optional<RowTest> find(Module& module, Instruction& transform);

  /// Writes the test, once. `load` gives a leaf of the row.
  Reg evaluate(Builder& builder, const std::function<Reg(std::size_t leaf)>& load) const;

 private:
  class Finder;

  std::vector<std::pair<std::size_t, Reg>> leaves_;
  std::vector<Instruction> code_;
  Regs tests_;
};

}  // namespace pipec::ir
