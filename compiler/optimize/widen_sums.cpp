#include <algorithm>
#include <optional>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/passes.h"

namespace pipec::ir {
namespace {

constexpr Op kCommutative[] = {Op::kAdd, Op::kWrappingAdd, Op::kMin, Op::kMax, Op::kAnd, Op::kOr, Op::kXor};

/// The instruction that merges each field, if the merge is nothing but one exact operation a field.
std::optional<std::vector<Instruction>> exact_operations(const Module& module, const Region& merge) {
  if (merge.body.empty() || merge.body.back().op != Op::kReturn) return std::nullopt;
  const Regs& results = merge.body.back().operands;
  if (merge.body.size() != results.size() + 1) return std::nullopt;

  std::vector<Instruction> operations;
  for (std::size_t i = 0; i < results.size(); ++i) {
    const auto found = std::ranges::find(merge.body, Regs{results[i]}, &Instruction::results);
    if (found == merge.body.end()) return std::nullopt;
    const bool commutes = std::ranges::contains(kCommutative, found->op);
    const Regs fields = {merge.parameters[i], merge.parameters[results.size() + i]};
    // Even a Float minimum depends on order, since -0.0 ties with 0.0.
    if (!commutes || module.is(results[i], rt::Kind::kFloat) ||
        !std::ranges::is_permutation(found->operands, fields)) {
      return std::nullopt;
    }
    operations.push_back(*found);
  }
  return operations;
}

/// A wide state is the fields of the old one, then a carry for each sum.
class Widener {
 public:
  Widener(Builder& builder, Instruction& combine, std::vector<Instruction> operations)
      : builder_(builder), module_(builder.module), combine_(combine), operations_(std::move(operations)) {
    const rt::Type* row = module_.item_type(combine.results[0]);
    key_ = row->parts[0];
    narrow_ = row->parts[1];
    std::vector<const rt::Type*> parts = {narrow_};
    parts.resize(1 + std::ranges::count(operations_, Op::kAdd, &Instruction::op), int_type());
    wide_ = rt::Type::of(rt::Kind::kTuple, parts);
  }

  void run() {
    const Regs value = module_.new_registers(narrow_);
    combine_.regions[kCreate] =
        builder_.region(value, [&] { builder_.perform(Op::kReturn, widened(value)); });
    combine_.regions[kAddValue] = merge_region(narrow_);
    combine_.regions[kMerge] = merge_region(wide_);
    combine_.adds_by_merging = false;

    const rt::Type* wide_row = rt::Type::of(rt::Kind::kTuple, {key_, wide_});
    const Reg wide_rows = module_.new_register(rt::Type::of(rt::Kind::kRdd, {wide_row}));
    Instruction check = new_transform(module_, wide_rows, module_.item_type(combine_.results[0]));
    check.results = std::exchange(combine_.results, {wide_rows});
    const Regs row = module_.new_registers(wide_row);
    check.regions[kStep] = builder_.region(row, [&] { check_and_emit(row, check.label); });
    builder_.add(std::move(combine_));
    builder_.add(std::move(check));
  }

 private:
  Regs widened(Regs value) {
    while (value.size() < wide_->leaves.size()) value.push_back(builder_.integer(0));
    return value;
  }

  Region merge_region(const rt::Type* value_type) {
    const Regs state = module_.new_registers(wide_);
    const Regs value = module_.new_registers(value_type);
    return builder_.region(joined(state, value), [&] {
      const Regs other = widened(value);
      Regs merged(state.size());
      std::size_t carry = operations_.size();
      for (std::size_t i = 0; i < operations_.size(); ++i) {
        const bool is_sum = operations_[i].op == Op::kAdd;
        merged[i] = builder_.compute(is_sum ? Op::kWrappingAdd : operations_[i].op, {state[i], other[i]});
        if (!is_sum) continue;
        const Reg carried = builder_.compute(Op::kWrappingAdd, {state[carry], other[carry]});
        merged[carry++] =
            builder_.compute(Op::kWrappingAdd, {carried, builder_.compute(Op::kCarry, {state[i], other[i]})});
      }
      builder_.perform(Op::kReturn, merged);
    });
  }

  void check_and_emit(const Regs& row, Label label) {
    const std::size_t narrow_leaves = key_->leaves.size() + operations_.size();
    std::size_t carry = narrow_leaves;
    for (const Instruction& operation : operations_) {
      if (operation.op != Op::kAdd) continue;
      builder_.site = operation.site;
      builder_.branch(builder_.test(Op::kEqual, {row[carry++], builder_.integer(0)}), nullptr, [&] {
        NativeCall overflow("pipe_fail_overflow");
        builder_.fail(overflow);
      });
    }
    builder_.emit(label, slice(row, 0, narrow_leaves));
  }

  Builder& builder_;
  Module& module_;
  Instruction& combine_;
  std::vector<Instruction> operations_;
  const rt::Type* key_;
  const rt::Type* narrow_;
  const rt::Type* wide_;
};

}  // namespace

void widen_sums(Module& module) {
  for (Function& function : module.functions) {
    rewrite(module, function.region, [&](Instruction& combine, Builder& builder) {
      if (combine.op != Op::kCombine || !combine.adds_by_merging) return false;
      std::optional<std::vector<Instruction>> operations = exact_operations(module, combine.regions[kMerge]);
      if (!operations) return false;
      combine.is_exact = true;
      if (!std::ranges::contains(*operations, Op::kAdd, &Instruction::op)) return false;
      Widener(builder, combine, std::move(*operations)).run();
      return true;
    });
  }
}

}  // namespace pipec::ir
