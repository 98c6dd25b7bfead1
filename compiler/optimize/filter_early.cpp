#include <algorithm>
#include <span>
#include <unordered_set>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/guards.h"
#include "compiler/optimize/passes.h"

namespace pipec::ir {
namespace {

/// Takes from the filter after a join the tests that need only one side's row.
class SideFilter {
 public:
  SideFilter(Module& module, Instruction& consumer, const Instruction& guard, Regs row)
      : module_(module), usage_(consumer.regions[kStep]), row_(std::move(row)), tests_(guard.operands) {
    const Region& step = consumer.regions[kStep];
    for (const Reg reg : joined(step.parameters, consumer.state)) {
      if (!std::ranges::contains(row_, reg)) unknown_.insert(reg);
    }
    find_tests(step);
    keep_known(step, &guard);
    std::erase_if(tests_, [&](Reg test) { return unknown_.contains(test); });
  }

  bool is_empty() const { return tests_.empty(); }

  Instruction transform_of(Reg input, Builder& builder) {
    Instruction filter = new_transform(module_, input, module_.item_type(input));
    filter.operation = "filter, before the join";
    const Region step = builder.region(row_, [&] {
      builder.add_all(std::move(known_));
      Reg passes = builder.boolean(true);
      for (const Reg test : tests_) passes = builder.compute(Op::kAnd, {passes, test});
      builder.branch(passes, [&] { builder.emit(filter.label, row_); });
    });
    filter.regions[kStep] = cloned_with_own_registers(module_, step);
    return filter;
  }

 private:
  /// Adds the operands of each `&&` that must be true for the guard to be.
  void find_tests(const Region& region) {
    for (auto instruction = region.body.rbegin(); instruction != region.body.rend(); ++instruction) {
      if (const std::optional<Conjunction> both = as_test(*instruction)) {
        tests_.insert(tests_.end(), {both->first, both->second});
        find_tests(instruction->regions[0]);
      }
    }
  }

  std::optional<Conjunction> as_test(const Instruction& instruction) const {
    const std::optional<Conjunction> both = as_conjunction(instruction, usage_);
    return both && std::ranges::contains(tests_, both->result) ? both : std::nullopt;
  }

  void keep_known(const Region& region, const Instruction* end) {
    for (const Instruction& instruction : region.body) {
      if (&instruction == end) return;
      const Region alone{.body = {instruction}};
      const auto is_unknown = [&](Reg reg) { return unknown_.contains(reg); };
      bool is_known = true;
      walk(alone, [&](const Instruction& inner) {
        is_known &= std::ranges::none_of(joined(inner.operands, inner.results), is_unknown);
      });

      const std::optional<Conjunction> both = as_test(instruction);
      if (is_known) {
        known_.push_back(instruction);
        if (!both) continue;
        // Its result stands for the tests within it.
        forget(instruction.regions[0]);
        unknown_.erase(both->result);
      } else if (both) {
        unknown_.insert(both->result);
        // Where this side's own test comes first, the second may rely on it, so it is not tried alone.
        if (is_unknown(both->first)) {
          keep_known(instruction.regions[0], nullptr);
        } else {
          forget(alone);
        }
      } else {
        forget(alone);
      }
    }
  }

  void forget(const Region& region) {
    walk(region, [&](const Instruction& instruction) { unknown_.insert_range(instruction.results); });
  }

  Module& module_;
  const Usage usage_;
  const Regs row_;
  Regs tests_;
  std::unordered_set<Reg> unknown_;  // To this side.
  std::vector<Instruction> known_;
};

bool is_inner(const Instruction& join, const Usage& usage) {
  const auto is_false = [&](Reg reg) {
    const Instruction* constant = usage.definition(reg, Op::kConstant);
    return constant != nullptr && constant->number == 0;
  };
  return is_false(join.operands[2]) && is_false(join.operands[3]);
}

/// The join moves to its consumer, where all that the filter captures is known.
void filter_sides(Module& module, const Usage& usage, Instruction join, Instruction& consumer,
                  const Instruction& guard) {
  const Regs row = consumer.regions[kStep].parameters;
  const std::size_t key_leaves = module.item_type(join.operands[0])->parts[0]->leaves.size();
  replace_in_place(module, consumer, [&](Builder& builder) {
    std::size_t first = key_leaves;
    for (Reg& input : std::span(join.operands).first(2)) {
      const std::size_t leaves = module.item_type(input)->parts[1]->leaves.size();
      SideFilter side(module, consumer, guard, joined(slice(row, 0, key_leaves), slice(row, first, leaves)));
      if (!side.is_empty() && usage.is_made_for(input, join.results[0])) {
        input = builder.add(side.transform_of(input, builder)).results[0];
      }
      first += leaves;
    }
    builder.add(std::move(join));
    builder.add(std::move(consumer));
  });
}

}  // namespace

void filter_early(Module& module) {
  for (Function& function : module.functions) {
    const Usage usage(function.region);
    std::vector<std::pair<Instruction*, Instruction*>> found;
    walk_and_edit(function.region, [&](Instruction& consumer) {
      if (consumer.op != Op::kTransform) return;
      Instruction* join = usage.only_producer(consumer, {"pipe_rdd_join"});
      if (join != nullptr && is_inner(*join, usage)) found.emplace_back(join, &consumer);
    });
    for (const auto& [join, consumer] : found) {
      if (const Instruction* guard = only_guard(module, *consumer, consumer->regions[kStep])) {
        filter_sides(module, usage, std::exchange(*join, {}), *consumer, *guard);
      }
    }
  }
  simplify(module);
  fuse_narrow(module);
}

}  // namespace pipec::ir
