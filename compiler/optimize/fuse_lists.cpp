#include <algorithm>

#include "compiler/lineage/builder.h"
#include "compiler/optimize/passes.h"
#include "compiler/optimize/pick_items.h"
#include "compiler/optimize/splice.h"
#include "compiler/optimize/usage.h"

namespace pipec::ir {
namespace {

/// Answers what is asked of a range from its ends, and the length of a List from the length that it promised.
bool answer_from_definitions(Module& module, Region& region) {
  const Usage usage(region);
  bool has_changed = false;
  std::vector<Instruction*> loops;
  walk_and_edit(region, [&](Instruction& use) {
    if (use.op != Op::kLength && use.op != Op::kItem && use.op != Op::kForEach) return;
    const Instruction* range = usage.definition(use.operands[0], Op::kRange);
    const Instruction* list = usage.definition(use.operands[0], Op::kGenerate);
    if (range != nullptr) {
      // Its ends stand in for the List, since `range` itself may move.
      use.operands = joined(range->operands, slice(use.operands, 1, use.operands.size() - 1));
      loops.push_back(&use);
    } else if (list != nullptr && use.op == Op::kLength && !list->operands.empty()) {
      use = {.op = Op::kCopy, .results = use.results, .operands = list->operands, .site = use.site};
      has_changed = true;
    }
  });

  // Inner ones first, since rewriting a loop moves the instructions within it.
  std::ranges::reverse(loops);
  for (Instruction* use : loops) {
    const Reg start = use->operands[0];
    const Reg end = use->operands[1];
    replace_in_place(module, *use, [&](Builder& builder) {
      if (use->op == Op::kLength) {
        builder.assign(use->results, {builder.range_length(start, end)});
      } else if (use->op == Op::kItem) {
        builder.assign(use->results, {builder.compute(Op::kWrappingAdd, {start, use->operands[2]})});
      } else {
        builder.count(start, end, [&](Reg index) {
          builder.assign(use->regions[0].parameters, {index});
          builder.add_all(std::move(use->regions[0].body));
        });
      }
    });
  }
  return has_changed || !loops.empty();
}

/// Moves a List's generator to its one loop.
class LoopFuser {
 public:
  LoopFuser(Module& module, Region& region) : module_(module), usage_(region), acts_before_(2) {
    walk(region, [&](const Instruction& instruction) {
      acts_before_.push_back(acts_before_.back() + acts(instruction));
    });
  }

  bool fuse_within(Region& region, bool is_in_row_loop) {
    bool has_changed = false;
    for (Instruction& instruction : region.body) {
      const bool is_node = instruction.op == Op::kTransform || instruction.op == Op::kCombine;
      for (Region& inner : instruction.regions) has_changed |= fuse_within(inner, is_in_row_loop || is_node);
      if (instruction.op == Op::kForEach) has_changed |= try_to_fuse(instruction, region, is_in_row_loop);
    }
    return has_changed;
  }

 private:
  bool acts(const Instruction& instruction) const {
    if (instruction.op == Op::kCall) return module_.functions[instruction.number].effects.acts;
    return own_effects(module_, instruction).acts;
  }

  /// Whether the loop runs to its end whenever the List is made.
  static bool reads_all(const Region& region, const Instruction* list, const Instruction* loop) {
    return std::less_equal{}(region.body.data(), list) && std::less{}(list, loop) &&
           std::all_of(list + 1, loop + 1, is_closed);
  }

  bool try_to_fuse(Instruction& loop, const Region& region, bool is_in_row_loop) {
    Instruction* list = usage_.only_producer(loop, Op::kGenerate);
    if (list == nullptr) return false;

    const Usage::Register& between = usage_.of(loop.operands[0]);
    const Usage::Position first = between.uses[0].position;
    const Usage::Position last = usage_.end_of(first);
    const Effects effects = effects_of(module_, list->regions[0]);
    const bool passes_an_act = acts_before_[last + 1] > acts_before_[between.assignments[0].position];
    if (effects.acts || (effects.fails && passes_an_act)) return false;
    // Only the work of an RDD may be skipped with the errors in it.
    if (effects.fails && !is_in_row_loop && !reads_all(region, list, &loop)) return false;
    if (would_read_old_value(module_, usage_, *list, last)) return false;
    if (!is_worth_splicing(list->regions[0], list->label, loop.regions[0])) return false;

    const auto is_outside = [&](const Usage::Mention& mention) {
      return mention.position < first || mention.position > last;
    };
    splice(module_, list->regions[0], list->label, std::move(loop.regions[0]), [&](Reg reg) {
      return std::ranges::any_of(usage_.of(reg).assignments, is_outside) ||
             std::ranges::any_of(usage_.of(reg).uses, is_outside);
    });
    loop = {.op = Op::kBlock,
            .regions = std::move(list->regions),
            .label = module_.new_label(),
            .site = loop.site};
    *list = {};
    return true;
  }

  Module& module_;
  const Usage usage_;
  std::vector<std::size_t> acts_before_;  // By position.
};

}  // namespace

void fuse_lists(Module& module) {
  for (bool has_changed = true; has_changed;) {
    has_changed = false;
    for (Function& function : module.functions) {
      has_changed |= answer_from_definitions(module, function.region);
      has_changed |= LoopFuser(module, function.region).fuse_within(function.region, false);
      has_changed |= pick_items(module, function.region);
    }
    if (has_changed) simplify(module);
  }
}

}  // namespace pipec::ir
