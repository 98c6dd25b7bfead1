#include <algorithm>
#include <map>
#include <optional>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/passes.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {
namespace {

/// The value that an exact operation on Ints leaves any other unchanged with.
std::optional<std::int64_t> identity_of(Op op) {
  if (op == Op::kAdd || op == Op::kWrappingAdd || op == Op::kOr || op == Op::kXor) return 0;
  if (op == Op::kMin) return INT64_MAX;
  if (op == Op::kMax) return INT64_MIN;
  return std::nullopt;
}

/// How a row loop uses each group: its length, and at most one loop that only updates Int accumulators.
class GroupFold {
 public:
  GroupFold(Module& module, Instruction& consumer)
      : module_(module), consumer_(consumer), step_(consumer.regions[kStep]), usage_(step_) {}

  bool is_exact() {
    for (const Usage::Mention& use : usage_.of(step_.parameters.back()).uses) {
      if (use.instruction->op == Op::kLength) continue;
      // A loop that only some groups reach may fail for the rows of the others.
      const bool is_always_run =
          std::ranges::any_of(step_.body, [&](const Instruction& top) { return &top == use.instruction; });
      if (use.instruction->op != Op::kForEach || loop_ != nullptr || !is_always_run) return false;
      loop_ = use.instruction;
      first_ = use.position;
    }
    return loop_ == nullptr || find_accumulators();
  }

  void rewrite(Instruction group) {
    const Regs key = slice(step_.parameters, 0, step_.parameters.size() - 1);
    const rt::Type* input = module_.item_type(group.operands[0]);
    const rt::Type* totals =
        rt::Type::of(rt::Kind::kTuple, std::vector(1 + accumulators_.size(), int_type()));
    const rt::Type* pair = rt::Type::of(rt::Kind::kTuple, {input->parts[0], totals});
    replace_in_place(module_, consumer_, [&](Builder& builder) {
      builder.site = group.site;
      Instruction terms = new_transform(module_, group.operands[0], pair);
      const Regs value =
          loop_ != nullptr ? loop_->regions[0].parameters : module_.new_registers(input->parts[1]);
      terms.regions[kStep] = cloned_with_own_registers(module_, builder.region(joined(key, value), [&] {
        builder.emit(terms.label, joined(key, terms_of_one_row(builder)));
      }));
      Instruction combine = merging_combine(builder, totals);
      combine.operands = {builder.add(std::move(terms)).results[0], group.operands[1]};
      combine.results = module_.new_registers(rt::Type::of(rt::Kind::kRdd, {pair}));
      combine.operation = group.operation;
      consumer_.operands = builder.add(std::move(combine)).results;
      read_totals(module_.new_registers(totals));
      builder.add(std::move(consumer_));
    });
  }

 private:
  bool is_in_loop(const Usage::Mention& mention) const {
    return mention.position >= first_ && mention.position <= usage_.end_of(first_);
  }

  bool find_accumulators() {
    const Region& body = loop_->regions[0];
    bool is_exact = !effects_of(module_, body).acts;
    std::vector<Label> own_labels;
    walk(body, [&](const Instruction& instruction) {
      if (!instruction.regions.empty()) own_labels.push_back(instruction.label);
      if (instruction.op == Op::kExit || instruction.op == Op::kEmit)
        is_exact &= std::ranges::contains(own_labels, instruction.label);
      for (const Reg result : instruction.results) {
        const bool is_own = std::ranges::all_of(usage_.of(result).assignments,
                                                [&](const auto& mention) { return is_in_loop(mention); });
        if (!is_own || std::ranges::contains(consumer_.state, result)) is_exact &= note_update(instruction);
      }
    });
    for (const Reg reg : free_registers(loop_->regions)) {
      const Usage::Register& mentions = usage_.of(reg);
      const bool is_captured = mentions.assignments.empty() && !std::ranges::contains(consumer_.state, reg);
      const bool is_key = mentions.is_parameter && reg != step_.parameters.back() &&
                          std::ranges::contains(step_.parameters, reg);
      if (const Instruction* constant = usage_.definition(reg, Op::kConstant)) {
        constants_.push_back(*constant);
      } else {
        is_exact &= is_captured || is_key || accumulators_.contains(reg);
      }
    }
    return is_exact;
  }

  /// Accepts only `accumulator = accumulator op term`, where nothing else in the loop sees the accumulator.
  bool note_update(const Instruction& copy) {
    const Reg accumulator = copy.results[0];
    if (!module_.is(accumulator, rt::Kind::kInt)) return false;
    const Instruction* next = nullptr;
    for (const Usage::Mention& use : usage_.of(accumulator).uses) {
      if (!is_in_loop(use)) continue;
      if (next != nullptr || use.instruction->op != Op::kCopy) return false;
      next = only_user(*use.instruction);
      if (next == nullptr) return false;
    }
    return next != nullptr && identity_of(next->op) && only_user(*next) == &copy &&
           accumulators_.emplace(accumulator, next).second;
  }

  const Instruction* only_user(const Instruction& instruction) const {
    const Usage::Register& result = usage_.of(instruction.results[0]);
    return result.assignments.size() == 1 && result.uses.size() == 1 ? result.uses[0].instruction : nullptr;
  }

  /// One for the length, then what a group of just this row would leave in each accumulator.
  Regs terms_of_one_row(Builder& builder) {
    Regs terms = {builder.integer(1)};
    for (const auto& [accumulator, update] : accumulators_) {
      builder.assign({accumulator}, {builder.integer(*identity_of(update->op))});
      terms.push_back(accumulator);
    }
    builder.add_all(constants_);
    if (loop_ != nullptr) builder.add_all(loop_->regions[0].body);
    return terms;
  }

  Instruction merging_combine(Builder& builder, const rt::Type* totals) {
    const Regs created = module_.new_registers(totals);
    const Regs earlier = module_.new_registers(totals);
    const Regs later = module_.new_registers(totals);
    const Region merge = builder.region(joined(earlier, later), [&] {
      Regs merged = {builder.compute(Op::kWrappingAdd, {earlier[0], later[0]})};
      for (const auto& [accumulator, update] : accumulators_) {
        builder.site = update->site;
        merged.push_back(builder.compute(update->op, {earlier[merged.size()], later[merged.size()]}));
      }
      builder.perform(Op::kReturn, merged);
    });
    return {.op = Op::kCombine,
            .regions = {builder.region(created, [&] { builder.perform(Op::kReturn, created); }),
                        cloned_with_own_registers(module_, merge), merge},
            .adds_by_merging = true};
  }

  void read_totals(const Regs& totals) {
    for (const Usage::Mention& use : usage_.of(step_.parameters.back()).uses) {
      if (use.instruction == loop_) continue;
      use.instruction->op = Op::kCopy;
      use.instruction->operands = {totals[0]};
    }
    step_.parameters.pop_back();
    step_.parameters.append_range(totals);
    if (loop_ == nullptr) return;
    replace_in_place(module_, *loop_, [&](Builder& builder) {
      std::size_t next = 1;
      for (const auto& [accumulator, update] : accumulators_) {
        builder.site = update->site;
        builder.assign({accumulator}, {builder.compute(update->op, {accumulator, totals[next++]})});
      }
    });
  }

  Module& module_;
  Instruction& consumer_;
  Region& step_;
  const Usage usage_;
  Instruction* loop_ = nullptr;
  Usage::Position first_ = 0;
  std::map<Reg, const Instruction*> accumulators_;  // With the operation that updates each.
  std::vector<Instruction> constants_;
};

}  // namespace

void combine_groups(Module& module) {
  bool has_changed = false;
  for (Function& function : module.functions) {
    const Usage usage(function.region);
    walk_and_edit(function.region, [&](Instruction& consumer) {
      if (consumer.op != Op::kTransform) return;
      Instruction* group = usage.only_producer(consumer, {"pipe_rdd_group"});
      if (group == nullptr) return;
      GroupFold fold(module, consumer);
      if (!fold.is_exact()) return;
      fold.rewrite(std::exchange(*group, {}));
      has_changed = true;
    });
  }
  if (!has_changed) return;
  simplify(module);
  widen_sums(module);
  fuse_narrow(module);
}

}  // namespace pipec::ir
