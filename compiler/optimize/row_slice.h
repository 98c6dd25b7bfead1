#pragma once

#include <functional>
#include <optional>
#include <unordered_map>
#include <vector>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {

/// Straight code that computes some values of a row loop ahead of it, from the row and the captures alone. It
/// is cheap and cannot fail, so it may run for any row: it takes both sides of each choice on the way.
class RowSlice {
 public:
  /// `usage` is that of the transform's step, which must not change before the last `add`.
  RowSlice(Module& module, const Instruction& transform, const Usage& usage)
      : module_(module), transform_(transform), usage_(usage) {}

  /// Gives the slice's register for a value of the step, if it can be had so.
  std::optional<Reg> add(Reg reg) { return add(reg, 0); }
  /// Writes the code, once. `load` gives a leaf of the row.
  void write(Builder& builder, const std::function<Reg(std::size_t leaf)>& load) const;

 private:
  std::optional<Reg> add(Reg reg, std::size_t depth);
  std::optional<Reg> copy(Reg reg, std::size_t depth);
  bool may_run_for_any_row(const Instruction& instruction) const;

  Module& module_;
  const Instruction& transform_;
  const Usage& usage_;
  std::unordered_map<Reg, std::optional<Reg>> copies_;
  std::vector<std::pair<std::size_t, Reg>> leaves_;
  std::vector<Instruction> code_;
};

}  // namespace pipec::ir
