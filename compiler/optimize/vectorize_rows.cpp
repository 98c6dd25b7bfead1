#include <optional>
#include <unordered_map>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/passes.h"
#include "compiler/optimize/row_folds.h"
#include "compiler/optimize/usage.h"
#include "runtime/abi/lanes.h"

namespace pipec::ir {
namespace {

class Vectorizer {
 public:
  Vectorizer(Module& module, const RowFold& candidate)
      : module_(module),
        candidate_(candidate),
        columns_(module.new_register(rt::Type::of(rt::Kind::kList, {float_type()}))),
        known_group_(module.new_register(int_type())),
        sums_(module.new_register(Module::kAddress)),
        next_row_(module.new_register(int_type())) {}

  /// Each step wraps an instruction in a block, from the inside out, which leaves the outer ones where they
  /// are.
  void run() {
    if (candidate_.search) candidate_.search->advance->operands = {next_row_};
    replace_in_place(module_, *candidate_.fold, [&](Builder& builder) { look_up_or_fold(builder); });
    replace_in_place(module_, *candidate_.outer, [&](Builder& builder) {
      builder.assign({known_group_}, {builder.integer(-1)});
      builder.assign({sums_}, {builder.compute(Op::kScratch, Module::kAddress, {},
                                               rt::kLanes * std::ssize(candidate_.variables))});
      builder.add(std::move(*candidate_.outer));
    });
    replace_in_place(module_, *candidate_.repeat, [&](Builder& builder) {
      const rt::Type* type = module_.type_of(candidate_.matrix);
      builder.assign({columns_}, builder.call(NativeCall("pipe_interleave_rows")
                                                  .out(module_.type_of(columns_))
                                                  .in(type, {candidate_.matrix})));
      builder.add(std::move(*candidate_.repeat));
    });
  }

 private:
  /// The usual row meets one test and a load. If the matrix is ragged no group is ever known.
  void look_up_or_fold(Builder& builder) {
    const Reg lane = builder.compute(Op::kAnd, {candidate_.row_index, builder.integer(rt::kLanes - 1)});
    const Reg group = builder.compute(Op::kWrappingSubtract, {candidate_.row_index, lane});
    if (candidate_.search) builder.assign({next_row_}, {end_of_group(builder, group)});
    const auto fold_one_row = [&] {
      if (candidate_.search)
        builder.assign({next_row_}, {builder.compute(Op::kIncrement, {candidate_.row_index})});
      builder.add(*candidate_.fold);
      for_each_sum(builder, [&](Reg variable, Reg sums) {
        builder.store(float_type(), builder.offset(sums, lane, 1), {variable});
      });
    };
    builder.branch(builder.test(Op::kEqual, {group, known_group_}), nullptr, [&] {
      builder.branch(builder.test(Op::kEqual, {builder.length(columns_), builder.integer(0)}), fold_one_row,
                     [&] {
                       builder.assign({known_group_}, {group});
                       fold_group(builder, group);
                       if (candidate_.search) skip_to_best_row(builder, group, lane);
                     });
    });
    for_each_sum(builder, [&](Reg variable, Reg sums) {
      builder.assign({variable}, builder.read(Op::kLoad, float_type(), builder.offset(sums, lane, 1)));
    });
  }

  Reg end_of_group(Builder& builder, Reg group) {
    const Reg end = builder.compute(Op::kMin, {candidate_.search->end, builder.length(candidate_.matrix)});
    return builder.compute(Op::kMin,
                           {end, builder.compute(Op::kWrappingAdd, {group, builder.integer(rt::kLanes)})});
  }

  /// Of a group, the loop then visits only the row that it is at and the best of those after it.
  void skip_to_best_row(Builder& builder, Reg group, Reg lane) {
    const Reg first = builder.compute(Op::kIncrement, {lane});
    const Reg end = builder.compute(Op::kWrappingSubtract, {next_row_, group});
    builder.branch(builder.test(Op::kLess, {first, end}), [&] {
      for_each_sum(builder, [&](Reg variable, Reg) {
        const Reg best =
            builder.compute(Op::kLeastLane, int_type(), {own(variable), candidate_.search->flip, first, end});
        builder.assign({next_row_}, {builder.compute(Op::kWrappingAdd, {group, best})});
      });
    });
  }

  /// Runs the fold for the rows from `first_row` on, one in each lane.
  void fold_group(Builder& builder, Reg first_row) {
    const Reg skipped = builder.compute(Op::kWrappingMultiply, {first_row, builder.length(candidate_.row)});
    const Reg group = builder.item_address(columns_, skipped);
    Region fold;
    fold.body.push_back(*candidate_.fold);
    fold = cloned(module_, fold, [](Reg) { return false; });
    for (const Reg variable : candidate_.variables)
      builder.assign({own(variable)}, {operand_for(builder, variable, variable)});

    rewrite(module_, fold, [&](Instruction& instruction, Builder& inner) {
      if (instruction.op == Op::kItem && instruction.operands[0] == candidate_.row) {
        const Reg address = inner.offset(group, own(instruction.operands[1]), rt::kLanes);
        inner.add({.op = Op::kLoad,
                   .results = {own(instruction.results[0])},
                   .operands = {address, columns_},
                   .type = float_type()});
        return true;
      }
      const std::optional<Reg> result =
          instruction.results.empty() ? std::nullopt : std::optional(instruction.results[0]);
      for (Reg& operand : instruction.operands)
        operand = result ? operand_for(inner, *result, own(operand)) : own(operand);
      for (Reg& reg : instruction.results) reg = own(reg);
      return false;
    });
    builder.add_all(std::move(fold.body));
    for_each_sum(builder,
                 [&](Reg variable, Reg sums) { builder.store(float_type(), sums, {own(variable)}); });
  }

  void for_each_sum(Builder& builder, const std::function<void(Reg variable, Reg sums)>& visit) {
    std::int64_t offset = 0;
    for (const Reg variable : candidate_.variables) {
      if (candidate_.varying.contains(variable))
        visit(variable, builder.offset(sums_, std::exchange(offset, offset + rt::kLanes)));
    }
  }

  Reg operand_for(Builder& builder, Reg result, Reg value) {
    const bool must_spread = candidate_.varying.contains(result) && module_.type_of(value) != lanes_type();
    return must_spread ? builder.compute(Op::kSpread, lanes_type(), {value}) : value;
  }

  /// The register that stands for `reg` in the vector form of the fold.
  Reg own(Reg reg) {
    if (!candidate_.assigned.contains(reg)) return reg;
    const auto [entry, is_new] = own_.try_emplace(reg);
    if (is_new)
      entry->second =
          module_.new_register(candidate_.varying.contains(reg) ? lanes_type() : module_.type_of(reg));
    return entry->second;
  }

  Module& module_;
  const RowFold& candidate_;
  const Reg columns_;
  const Reg known_group_;
  const Reg sums_;
  const Reg next_row_;
  std::unordered_map<Reg, Reg> own_;
};

}  // namespace

void vectorize_rows(Module& module) {
  for (Function& function : module.functions) {
    for (const RowFold& candidate : find_row_folds(module, function.region))
      Vectorizer(module, candidate).run();
  }
}

}  // namespace pipec::ir
